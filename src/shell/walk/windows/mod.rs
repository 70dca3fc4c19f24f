//! What differs in PowerShell and cmd. Their lists, pipes and redirections take the same road as bash's.
//!
//! A cmdlet or a builtin that equals a POSIX program is a wrapper around that program: `Remove-Item -Recurse build`
//! runs `rm -r build`. So rules and packs need to know only `rm`.

mod assignment;
mod cmd_word;
mod equivalent;
mod expression;
mod pipes;
mod powershell_word;
mod template;
mod variable;
