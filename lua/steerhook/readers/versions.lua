-- Programs that are known to print their version or their help, and do no more.
local among = require("steerhook.readers.options").among

local KNOWN = "node npm npx pnpm yarn bun deno tsc python python3 pip pip3 uv poetry pipx conda pytest ruff black \z
  ruby gem bundle perl php composer java javac mvn gradle kotlin dotnet swift rustc cargo rustup rustfmt gcc g++ cc \z
  clang clang++ make cmake ninja git gh glab docker podman docker-compose kubectl helm terraform tofu aws gcloud az \z
  brew apt apt-get dpkg bash zsh fish curl wget jq yq rg fd grep sed awk gawk find tar sort xargs psql mysql sqlite3 \z
  redis-cli mongosh eslint prettier shellcheck vim nvim rsync ansible claude steerhook nvm pyenv rbenv just mise \z
  mypy ldd ls cat diff"

---@param program string
---@param word string Its only argument.
---@return boolean
return function(program, word)
  return among("--version --help", word) and among(KNOWN, program)
    or word == "-v" and among("node npm pnpm yarn bun ruby perl php tsc gcc clang docker git nginx terraform", program)
    or word == "-V" and among("python python3 pip pip3 cargo rustc uv psql ssh tmux", program)
    or word == "-version" and among("java javac ffmpeg terraform xcodebuild", program)
    or word == "--list" and program == "cargo"
    or word == "version" and among("openssl zig hugo kustomize kind minikube", program)
end
