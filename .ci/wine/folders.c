// Stands in for shell32.dll and combase.dll beside the program. Wine's own start its whole graphics layer, which
// takes longer than a hook call. The program needs them only if APPDATA is not set, and the tests set it.

#include <stddef.h>

#define NOT_IMPLEMENTED 0x80004001

__declspec(dllexport) long SHGetKnownFolderPath(const void *folder, long flags, void *user, wchar_t **path) {
    *path = NULL;
    return NOT_IMPLEMENTED;
}

__declspec(dllexport) void CoTaskMemFree(void *memory) {}
