# Names
# -----

# What the name of a variable or a setting says about its value. A name is judged by its words in lower case, so
# `API_KEY`, `apiKey` and `--api-key` are one name.

# Output is searched for these, and only a name that holds one is looked at. Each has three characters or more.
stems: [pass, pwd, _pw, dpw, tpw, secret, token, key, auth, cred, bearer, cookie, jwt, _pat, sess, sig, code=, salt, psk, mnemonic,
  phrase, appid, login, identified, " -p", " -u", " -a", " -w", "--user"]

# Anywhere in a name, these say that it is a secret's.
password_words: ["*password", "*passwd", passphrase, sshpass, requirepass, masterauth, "*storepass", keypass, bindpw,
  rootpw, identified]
secret_words: ["*token", "*secret", "*apikey", "*accesskey", "*secretkey", "*privatekey", "*authkey", privkey, secrets,
  credential, credentials, creds, mnemonic, authorization]
# So do these, before `key`.
secret_keys: [api, access, secret, private, signing, encryption, master, auth, account, subscription, license, shared,
  preshared, unseal, recovery, hmac, admin, service, app, application]

# These say so only as the last of several words: `DB_PASS`, `SHOP_KEY`. Alone they mean too many other things, and
# count only before a random value.
password_endings: [pass, pw, pwd]
secret_endings: [key, pat, auth, jwt, cookie, salt, webhook, psk]
# Whole names that count only before a random value.
logins: [login, "*bearer", "*sessid", jsessionid, sessionid, tokens, passwords, passcode, "*secret id", "*primary key", appkey,
  dbpass, dbpwd, licensekey, masterkey, "*auth header", "*authorization header", "*seed phrase", "*recovery phrase"]
# The names of a wallet's words.
seed_names: ["*mnemonic*", "*phrase*"]
# Whole names, as they are spelt, that are a secret's although they have one word.
lone_keys: [KEY, PAT, AUTH, JWT, COOKIE, _auth]
# Besides the words of secrets, a search for one of these is a search for secrets.
hunted: [key, pass, passw, cred, auth, akia]
# These count only as a parameter of a URL.
parameters: [key, sig, signature, code, session, appid]

# Before `key` or `token`, these make it no secret.
other_keys: [cache, sort, foreign, partition, idempotency, object, row, issue, project, site, gpg, config, hot,
  meta, leader, routing, host, range, hash, lookup, dedup, query, translation, file, test, websocket, socket]
other_tokens: [next, page, pagination, continuation, cursor, sync, resume, idempotency, csrf, xsrf, authenticity,
  request, change, client, cancellation, mock, fake]

# Anywhere in a name, these say that it is no secret's.
public_words: [public, publishable, pub, anon]
# So do these as its first word,
switches: [max, min, num, is, has, use, enable, disable, skip, hashed]
# and these as its last: the value is about a secret, or is an everyday setting.
plain_endings: [file, filename, path, dir, home, root, sock, socket, name, names, id, ids, arn, ref, type, kind, mode,
  method, format, algorithm, version, level, env, environment, count, length, len, size, limit, budget, usage, rate,
  rounds, retries, ttl, expiry, expires, expiration, timeout, lifetime, seconds, minutes, days, at, host, hostname, port,
  domain, origin, region, endpoint, proxy, bucket, address, user, username, email, issuer, audience, scope, scopes,
  profile, enabled, disabled, required, debug, lang, locale, tz, timezone, shell, term, header, prefix, label, field,
  pattern, regex, policy, model, sha, commit, branch, tag, rev, revision, release, hash, digest, checksum, fingerprint,
  thumbprint, etag, accessor, provider, backend, driver, store, helper, manager, command, cmd, grant, flow, strategy,
  message, prompt, hint, title, description, placeholder, error, request, trace, job, run, hasher, hashers, encoder,
  scheme, alg, algo, validator, validators, engine, class, folder, directory, location]
# After a dot, these make it the name of a file.
extensions: [py, pyi, js, ts, tsx, jsx, rs, go, rb, java, cs, php, c, h, md, html, css, json, yml, yaml, svg, png]

# With `url` or `uri`, these name an address that has a password in it: `DATABASE_URL`.
servers: [database, db, postgres, postgresql, pg, mysql, redis, mongo, mongodb, jdbc, amqp, rabbitmq, broker, smtp,
  webhook, cloudinary]

# Short options that take a password, each after a word that its line must hold.
password_options: [mysql -p, mariadb -p, mongo -p, sshpass -p, login -p, 7z -p, zip -P, sqlcmd -P, mosquitto -P,
  redis-cli -a, valkey-cli -a, curl -u, curl --user, ldap -w]
# These functions take a user's name, and then a password.
take_user: ["*login", "*auth", "*authenticate", "*credential", "*credentials"]
# After these, `user/password@database` is a login however plain the password is.
slash_logins: ["*sqlplus *", "*sqlldr *", "*expdp *", "*impdp *", "*rman target *", "*jdbc:oracle:*", "*userid=", "connect ", "conn ",
  "sql> conn*"]
# The usual ports in a line of `.pgpass`.
postgres_ports: [":5432:", ":5433:", ":6432:", ":6543:", ":*:"]
# A JSON Web Key's values of `kty`, and the fields that only a private or a shared key has.
web_key_types: [oct, RSA, EC, OKP, AKP]
web_key_secrets: [k, d, p, q, dp, dq, qi, priv]

# Words that may stand between a name and its value: types, tags, and the schemes of a header.
fillers: [is, was, to, by, or, new, some, from, string, securestring, secretstr, str, text, char, len, static, s, b, u,
  r, base64, cdata, td, code, bearer, basic, token, bot, apikey, api-key, key, ssws, "..*"]
# After these, a name needs no sign before its value.
setters: ["-x ", "-gx ", "-Ux ", "setx ", "ENV ", "define('", "define( '"]
# A line that begins so may list a branch with its commit, as `git branch -v` does: plain or in colour, and with the
# indent or the label that a loop over repositories puts before the current branch.
before_branches: ["[*+ ] ", "[*+ ] \e[[]*m", "*[ :][*+] "]
# In these, a colon parts the pieces of one name: `arn:aws:secretsmanager:…:secret:NAME`.
resource_names: ["*arn:*", "*{{resolve:*"]
# Libraries, as `Podfile.lock` lists them with their checksums.
libraries: ["[A-Z]*Auth", "[A-Z]*JWT", "[A-Z]*Cookie", "[A-Z]*Login", "react-native-*"]
# The fields of a record that hold its value.
value_fields: ["*value", default, result]

# Values
# ------

# For each letter, those that often follow it in English and in the names of code. A value with few such pairs is random.
followers: [bcdfgiklmnprstuvy, aeilorsu, acehiklorstuy, adeilorsu, acdefgilmnpqrstvwxy, aefilortu, aehilnorsu, aeiortu,
  abcdefglmnoprstvxz, eos, eis, adeilostuy, abeimopsuy, acdefgiklnostuvy, abcdfgiklmnoprstuvw, aehiloprstuy, u,
  acdefgiklmnorstuvy, acehilmopstuwy, acehilorstuy, abcdegilmnprst, aeio, aehinors, ceipt, npst, e]
switch_values: ["true", "false", "yes", "no", "on", "off", "null", none, nil]
# They only say where the secret is: in a variable, a file or a vault.
references: ["${*", "$(*", "{{*", "#{*", "<%*", "%(*", "`*", "~/*", "./*", "../*", "op://*", "vault:*", "arn:*", "ENC[*",
  "*.json", "*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.jks", "*.crt", "*.txt", "*.yml", "*.yaml", "*.toml"]
# Random, but no secrets by their names: addresses, templates, hashes, public keys, and web tokens, which have a form.
other_kinds: ["*://*", "*${*", "$2*$*", "$5$*", "$6$*", "$argon*", "pbkdf2*", "sha1-*", "sha256*", "sha512-*", "h1:*",
  "eyj*.eyj*", "aaaa*"]
# Without quotes, these are source code.
code: ["*||*", "*=>*", "*->*", "*::*", "*){*", "*,*", "*;*", "*\\x*", "*(", "*[", "*!($*"]
# A variable with such a value holds settings of its own.
with_settings: ["{*", "*password=*", "*pwd=*", "*key=*", "bearer *"]
# A value that holds one of these is itself a name, as `xsrfJwtToken` is, unless it is plainly random.
like_names: ["*token*", "*secret*", "*passw*", "*key*"]
# Without quotes, these are the names of types, though they may have digits: `Ed25519SigningKey`.
types: ["*Key", "*Keys", "*Key[Pp]air", "*Secret", "*Token", "*Password", "*Credentials", "*Signer", "*Cipher", "*Hash", "*Bytes"]
# Typed for a test or a manual. The second list counts only in a short value.
typed: ["*123456789*", "*abcdefgh*", "*0102030405*"]
typed_if_short: ["*test*", "*mock*"]
# Passwords that manuals and local test servers use, and that everyone knows. A number after one changes nothing.
well_known: [password, passwd, pass, pwd, pw, p, x, secret, secretpassword, token, key, apikey, api_key, pat,
  x-oauth-basic, postgres, sql, redis, mongo, minioadmin, root, admin, guest, user, test, testpass, testpassword, dev,
  local, bar, somepassword, tiger]
# A password of plain words that has one of these is all over a project, as `local-dev` is.
development: ["*dev*", "*local*", "*test*", "*secret*", "*pass*", "*admin*", "*default*", "*prod*", "*disabled*",
  "*required*", "*credential*", "*token*", "*client*", "*service*", "*server*", "*example*"]
# Values that stand where a secret would. The second list counts only with a word of the third: `your-api-key`.
placeholders: ["*xxxxx*", "*xxxx", "*...*", "*…*", "<*>", "*placeholder*", "*redacted*", "*00000000*", "123e4567-*"]
placeholder_signs: ["*your*", "*example*", "*dummy*", "*replace*", "*change*", "*insert*"]
placeholder_nouns: ["*key*", "*token*", "*secret*", "*pass*", "*here*", "*value*", "*me", "*me-*", "*me_*", "*this*", "*example",
  dummy]

# Marks
# -----

# A program and its verb, and the names of MCP tools, whose texts are searches or messages.
talking: ["grep *", "rg *", "echo *", "printf *", "cat *", git commit, git tag, git notes, git log, git grep, gh issue,
  gh pr, gh release, gh search, glab issue, glab mr, jj describe, jj commit]
talking_tools: ["*search*", "*grep*", "*find*", "*issue*", "*pull_request*", "*merge_request*", "*comment*", "*review*",
  "*message*", git_commit]
# A line that begins so is a comment.
comments: ["#*", "//*", "-- *", "<!--*"]
