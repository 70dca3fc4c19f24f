//! Which variables change what programs do.

use super::words;

/// The shell's own, and those that name a program, a setting or a place to load code from.
const STEERING: &str = "PATH|CDPATH|FPATH|MANPATH|MODULE_PATH|IFS|ENV|HOME|SHELL|SHELLOPTS|GLOBIGNORE|POSIXLY_CORRECT|\
    PS1|PS2|PS4|PROMPT*|HISTFILE|NULLCMD|READNULLCMD|ZDOTDIR|BASH*|ZSH*|TMPDIR|EDITOR|VISUAL|BROWSER|*PAGER|LESS*|\
    GIT_*|GH_*|SSH_*|LD_*|DYLD_*|XDG_*|AWS_*|DOCKER_*|KUBECONFIG|PYTHON*|PERL5*|RUBYOPT|RUBYLIB|NODE_*|NPM_*|CARGO_*|\
    RUSTC*|GOFLAGS|RIPGREP_*|*_OPTIONS|*_OPTS|*_PROXY|\
    path|cdpath|fpath|manpath|module_path|aliases|galiases|saliases|commands|functions|options|npm_*|*_proxy";

/// These only choose a language, a look or an account.
const PLAIN: &str = "LANG|LANGUAGE|LC_*|TZ|TERM|COLUMNS|LINES|NO_COLOR|FORCE_COLOR|CLICOLOR|CLICOLOR_FORCE|CI|NODE_ENV|\
    GOOS|GOARCH|CGO_ENABLED|AWS_PROFILE|AWS_REGION|AWS_DEFAULT_REGION|GH_REPO|GIT_OPTIONAL_LOCKS|GIT_TERMINAL_PROMPT|\
    HOMEBREW_NO_AUTO_UPDATE|MSYS_NO_PATHCONV|*_LOG_LEVEL|RUST_LOG";

/// These name a folder for a cache, which a sandbox often moves to `/tmp`.
const CACHES: &str = "GOCACHE|GOLANGCI_LINT_CACHE|UV_CACHE_DIR|npm_config_cache";

/// Whether merely assigning to this variable may change what later commands do.
pub fn steers_programs(name: &str) -> bool {
    words::matches(STEERING, name, false) && !words::matches(PLAIN, name, false)
}

/// Whether a command that only reads still does with this in its environment.
pub fn is_plain_setting(name: &str, value: &str) -> bool {
    if name.ends_with("PAGER") {
        return matches!(value, "" | "cat");
    }
    if words::matches(CACHES, name, false) {
        return !value.contains(['$', '`']) && value.starts_with("/tmp/") && !value.contains("..");
    }
    words::matches(PLAIN, name, false) && !value.contains(['$', '`']) && !value.starts_with(['/', '.'])
}

/// Whether `git -c` with this only changes how the output looks.
pub fn is_plain_git_setting(setting: &str) -> bool {
    words::matches("color.*|core.quotepath=*|core.pager=cat|core.pager=", setting, true)
}
