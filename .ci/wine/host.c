// Stands in for git.exe and sh.exe under Wine, which has neither, by running the host's program of that name.
//
// Wine's pipes do not reach a host program, so the request and the answer pass through files in C:\host.
// host.py is the other half. The build defines PYTHON, SCRIPT (host.py) and DRIVE (the folder of C:).

#include <direct.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

static char job[32];

static const char *file(const char *ending) {
    static char name[MAX_PATH];
    snprintf(name, sizeof name, "C:\\host\\%s.%s", job, ending);
    return name;
}

static void put(FILE *request, const wchar_t *word) {
    fwrite(word, sizeof *word, wcslen(word) + 1, request);
}

static void pour(FILE *from, FILE *to) {
    char buffer[8192];
    for (size_t count; (count = fread(buffer, 1, sizeof buffer, from)) > 0;) fwrite(buffer, 1, count, to);
}

static void pass_on(const char *ending, FILE *to) {
    FILE *answer = fopen(file(ending), "rb");
    if (!answer) return;
    pour(answer, to);
    fclose(answer);
    remove(file(ending));
}

int wmain(int count, wchar_t **arguments, wchar_t **variables) {
    // Wine reuses an id at once, and the host's half of a killed program may still be at work.
    snprintf(job, sizeof job, "%lu-%lu", GetCurrentProcessId(), GetTickCount());
    for (int stream = 0; stream < 3; stream++) _setmode(stream, _O_BINARY);

    // The folder, the variables, an empty word, and the arguments.
    FILE *request = fopen(file("request"), "wb");
    put(request, _wgetcwd(NULL, 0));
    for (; *variables; variables++) put(request, *variables);
    put(request, L"");
    for (int at = 0; at < count; at++) put(request, arguments[at]);
    fclose(request);
    FILE *input = fopen(file("in"), "wb");
    pour(stdin, input);
    fclose(input);

    typedef int (WINAPI *Spawn)(char *const *command, int wait);
    Spawn spawn = (Spawn)GetProcAddress(GetModuleHandleA("ntdll.dll"), "__wine_unix_spawnvp");
    char *const command[] = {PYTHON, "-IS", SCRIPT, DRIVE, job, NULL};
    int status = spawn(command, TRUE);

    pass_on("out", stdout);
    pass_on("err", stderr);
    remove(file("request"));
    remove(file("in"));
    return status;
}
