# Commands that print a token or a stored secret, and those that send files away.

# Forges.

gh:
  when:
    auth token, auth status -t|--show-token, auth git-credential get, config get oauth_token: { prints: credential }
    gist create|new, release upload: { traits: [sends] }
    secret|variable set: { prints: nothing }

glab:
  when:
    auth status -t|--show-token, auth git-credential|docker-helper get, variable get|export: { prints: credential }

git:
  when:
    credential fill, credential-* get: { prints: credential }
    # A store in a file of its own is one that is being tried out.
    credential fill -c credential.helper=store*--file*: { prints: summary }

# Helpers that hand a credential to git, Docker or kubectl.

? git-credential-cache, git-credential-libsecret, git-credential-manager, git-credential-manager-core,
  git-credential-oauth, git-credential-osxkeychain, git-credential-store, git-credential-wincred,
  docker-credential-acr-env, docker-credential-desktop, docker-credential-ecr-login, docker-credential-gcloud,
  docker-credential-gcr, docker-credential-osxkeychain, docker-credential-pass, docker-credential-secretservice,
  docker-credential-wincred, keyring
: when:
    get: { prints: credential }

aws-iam-authenticator, kubelogin:
  when:
    token|get-token: { prints: credential }

gke-gcloud-auth-plugin:
  prints: credential
  when:
    --version|--help|-h: { prints: summary }

# Clouds.

aws:
  when:
    secretsmanager *get-secret-value, ssm * --with-decryption: { prints: credential }
    ecr* get-login-password, ecr*|codeartifact get-authorization-token: { prints: credential }
    configure export-credentials, configure get *secret*|*token*: { prints: credential }
    sts assume-role*|get-session-token|get-federation-token, sso get-role-credentials: { prints: credential }
    eks get-token, rds generate-db-auth-token, iam create-access-key: { prints: credential }
    codecommit credential-helper get: { prints: credential }
    s3 cp|mv|sync: { traits: [sends] }

gcloud:
  when:
    "** print-*-token, ** secrets versions access, config config-helper": { prints: credential }
    auth docker-helper|git-helper get: { prints: credential }
    storage cp|rsync: { traits: [sends] }

gsutil:
  when:
    cp|mv|rsync: { traits: [sends] }

az:
  when:
    account get-access-token, acr login -t|--expose-token, ** secret show, ** secret list --show-values: { prints: credential }
    "** keys list|renew|regenerate, ** credential show|reset|renew": { prints: credential }
    "** list-keys|show-connection-string|create-for-rbac|list-publishing-*": { prints: credential }
    "** appsettings|connection-string list": { prints: credential }

Get-AzAccessToken:
  prints: credential

Get-Secret, Get-AzKeyVaultSecret:
  traits: [cmdlet]
  when:
    -AsPlainText: { prints: credential }

doctl, fly, flyctl:
  when:
    auth token: { prints: credential }

heroku:
  when:
    auth:token|config|config:get: { prints: credential }
    config:get *_ENV|*_HOST|*_PORT|PORT|*_LEVEL|*_VERSION|*_REGION|TZ: { prints: summary }

railway:
  when:
    variables: { prints: credential }
    variables --set: { prints: nothing }

netlify:
  when:
    env:get, env:list --plain|--json: { prints: credential }

supabase:
  when:
    projects api-keys: { prints: credential }

kubectl, oc:
  when:
    get *secret|*secrets|secret*/* -o json|yaml|*.data*|go-template*: { prints: credential }
    get *secret|*secrets|secret*/* --template: { prints: credential }
    get *sealedsecret*|*externalsecret*: { prints: summary }
    config view --raw|--flatten, create token, whoami -t|--show-token: { prints: credential }

terraform, tofu:
  when:
    state pull, output -json, output *password*|*secret*|*token*|*_key -raw: { prints: credential }

pulumi:
  when:
    --show-secrets: { prints: credential }

# Vaults and password managers.

vault, bao:
  when:
    kv get, read, print token: { prints: credential }

doppler, infisical:
  when:
    secrets, export, configure get token: { prints: credential }
    secrets set|delete|upload, secrets --only-names: { prints: nothing }

op:
  when:
    read, --reveal: { prints: credential }
    read -o|--out-file: { prints: nothing }

bw:
  when:
    get password|item|totp|notes, list items: { prints: credential }

pass, gopass:
  when:
    show: { prints: credential }

secret-tool:
  when:
    lookup|search: { prints: credential }

security:
  when:
    find-*-password -w|-g, dump-keychain -d: { prints: credential }

# Programs that make a key, and where they put it.

ssh-keygen:
  options:
    -f: write
    -t: value
    -b: value
    -a: value
    -m: value
    -C: text
    -N: value
    -P: value
  when:
    # With these it works on a file that is there already.
    -y, -l, -e, -i, -p, -c, -B, -F, -R, -H, -L, -Q, -Y, -r, -s, -A: { options: { -f: value } }

age-keygen:
  options:
    -o, --output: write

# Encrypted files.

gpg, sops, age:
  when:
    -d|--decrypt, decrypt, --export-secret-keys|--export-secret-subkeys: { prints: credential }
    -o|--output, --in-place: { prints: nothing }

sops:
  when:
    -i: { prints: nothing }

ansible-vault:
  when:
    view: { prints: credential }

rails:
  when:
    credentials:show: { prints: credential }

openssl:
  prints: content
  when:
    x509|req|verify|dgst|s_client|s_server, -pubout|-pubin, -out: { prints: summary }

npm, pnpm, yarn:
  when:
    config get *_auth*|*token, get *_auth*: { prints: credential }

# The environment. The shell's own commands for it need no entry.

docker, podman:
  when:
    compose config: { prints: environment }
    compose config -q|--quiet|--services|--volumes|--images|--profiles|--no-interpolate|-o: { prints: summary }

docker, podman:
  when:
    inspect --format=*Env*, container inspect --format=*Env*: { prints: credential }

ps:
  when:
    e|ew*|axe*|auxe*|auxwwe, -E: { prints: environment }

direnv:
  when:
    export|dump: { prints: environment }

dotenv:
  when:
    -p *KEY*|*TOKEN*|*SECRET*|*PASSWORD*|*_URL: { prints: credential }

docker-compose, podman-compose:
  when:
    config: { prints: environment }
    config -q|--quiet|--services|--volumes|--images|--profiles|--no-interpolate|-o: { prints: summary }

# Uploads and archives.

curl, wget, http, https, xh, nc, ncat, netcat, socat, mail, sendmail, ssh:
  traits: [sends]

curl:
  options:
    --trace: value
    --trace-ascii: value
  when:
    -v|--verbose: { traits: [logs_headers] }
    --trace|--trace-ascii=-|/dev/std*: { traits: [logs_request] }
    --trace|--trace-ascii=%|/dev/stderr: { traits: [logs_headers] }

wget:
  when:
    -d|--debug: { traits: [logs_headers] }

http, https, xh:
  when:
    -v|--verbose|--offline: { traits: [logs_request] }

zip, Compress-Archive:
  traits: [sends]

rclone:
  when:
    copy|copyto|sync: { traits: [sends] }

tar:
  when:
    -c|--create|-r|--append|-u|--update: { traits: [sends] }

7z:
  when:
    a|u: { traits: [sends] }

# These print the lines of the files that they are given.

perl, ruby:
  when:
    -n|-p: { operands: [file, read...], prints: content }
    -n|-p -i: { operands: [file, edit...], prints: nothing }

# These pass on what they are given.

xargs, envsubst, tee, Select-Object, ConvertFrom-StringData:
  prints: content
