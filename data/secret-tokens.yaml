# The forms of providers' tokens, by the name that their mark gets. Keys that are meant to be public are left out.
#
# A form is a fixed text, and then how many characters follow it: `{16}` exactly, or `{30,}` at least. They are letters,
# digits and `_-.~`, and with `{30,/}` also `/+=%:`. A count before the text says how many characters stand there.
# Of the forms that fit, the one with the longest text decides. A token has at least 20 characters in all.

# Code and packages
GITHUB_TOKEN: ["ghp_{30,}", "gho_{30,}", "ghu_{30,}", "ghs_{30,}", "ghr_{30,}", "github_pat_{30,}"]
GITLAB_TOKEN: ["glpat-{20,}", "gloas-{20,}", "gldt-{20,}", "glrt-{20,}", "glrtr-{20,}", "glcbt-{20,}", "glptt-{20,}",
  "glft-{20,}", "glimt-{20,}", "glagent-{20,}", "glwt-{20,}", "glsoat-{20,}", "glffct-{20,}", "GR1348941{20,}"]
ATLASSIAN_TOKEN: ["ATATT3{60,/}", "ATCTT3{60,/}", "ATBB{32}", "BBDC-{40,/}"]
SOURCEGRAPH_TOKEN: ["sgp_{40,}", "sgd_{64}", "sgs_{64}", "slk_{64}"]
NPM_TOKEN: ["npm_{36,}"]
PYPI_TOKEN: ["pypi-AgE{40,}"]
RUBYGEMS_KEY: ["rubygems_{48,}"]
CRATES_IO_TOKEN: ["cio{32}", "cio_tp_{32}"]
NUGET_KEY: ["oy2{43}"]
CLOJARS_TOKEN: ["CLOJARS_{60,}"]
DOCKER_TOKEN: ["dckr_pat_{24,}", "dckr_oat_{24,}", "SWMTKN-1-{50,}", "SWMKEY-1-{43,/}"]
ARTIFACTORY_TOKEN: ["AKCp{60,}", "cmVmdGtu{50,}"]
BUILDKITE_TOKEN: ["bkua_{40,}", "bkaa_{40,}", "bkaj_{40,}", "bkar_{40,}", "bkct_{40,}", "bkpt_{40,}", "bkpat_{40,}",
  "bkps_{40,}"]
CIRCLECI_TOKEN: ["CCIPAT_{50,}", "CCIPRJ_{50,}"]
SONAR_TOKEN: ["squ_{40,}", "sqp_{40,}", "sqa_{40,}"]
POSTMAN_API_KEY: ["PMAK-{50,}"]

# Clouds and hosting
AWS_ACCESS_KEY_ID: ["AKIA{16}", "ASIA{16}"]
AWS_SESSION_TOKEN: ["IQoJb3JpZ2lu{100,/}", "FwoGZXIvYXdz{100,/}"]
AWS_BEDROCK_KEY: ["ABSK{100,/}", "bedrock-api-key-{100,/}"]
GOOGLE_API_KEY: ["AIza{35,}", "AQ.{40,}"]
GOOGLE_CLIENT_SECRET: ["GOCSPX-{24,}"]
GOOGLE_ACCESS_TOKEN: ["ya29.{40,}"]
GOOGLE_REFRESH_TOKEN: ["1//0{40,}"]
AZURE_CLIENT_SECRET: ["{3}7Q~{30,}", "{3}8Q~{30,}"]
AZURE_KEY: ["{52}JQQJ99{26,/}", "{76}+ASt{8,/}", "{76}ACDb{8,/}", "{33}AzCa{7,/}", "{44}AzFu{8,/}", "{42}+ACR{6,/}",
  "{33}+ASb{7,/}", "{33}+AEh{7,/}", "{42}AzSe{6}"]
ALIBABA_ACCESS_KEY_ID: ["LTAI{20}"]
CLOUDFLARE_TOKEN: ["cfk_{40,}", "cfut_{40,}", "cfat_{40,}"]
DIGITALOCEAN_TOKEN: ["dop_v1_{60,}", "doo_v1_{60,}", "dor_v1_{60,}"]
HEROKU_TOKEN: ["HRKU-{36,}"]
NETLIFY_TOKEN: ["nfp_{32,}", "nfc_{32,}", "nfo_{32,}", "nfu_{32,}", "nfb_{32,}"]
VERCEL_TOKEN: ["vcp_{24,}", "vci_{24,}", "vca_{24,}", "vcr_{24,}", "vck_{24,}", "vercel_blob_rw_{30,}"]
FLY_TOKEN: ["fo1_{40,}", "fm1a_{60,/}", "fm1r_{60,/}", "fm2_{60,/}"]
RENDER_API_KEY: ["rnd_{28,}"]
DENO_TOKEN: ["ddp_{36,}", "ddo_{36,}"]
OPENSHIFT_TOKEN: ["sha256~{43}"]
TERRAFORM_TOKEN: ["{14}.atlasv1.{60,}"]
PULUMI_TOKEN: ["pul-{40,}"]
TAILSCALE_KEY: ["tskey-{30,}"]

# Databases and data
SUPABASE_TOKEN: ["sbp_{40,}"]
SUPABASE_SECRET_KEY: ["sb_secret_{24,}"]
PLANETSCALE_TOKEN: ["pscale_tkn_{32,}", "pscale_oauth_{32,}"]
PLANETSCALE_PASSWORD: ["pscale_pw_{32,}"]
NEON_API_KEY: ["napi_{60,}"]
AIVEN_PASSWORD: ["AVNS_{19,}"]
MONGODB_SECRET: ["mdb_sa_sk_{30,}"]
DATABRICKS_TOKEN: ["dapi{32,}", "dose{32}"]
PINECONE_API_KEY: ["pcsk_{50,}", "pckey_{30,}"]
AIRTABLE_TOKEN: ["pat{79}"]
PREFECT_API_KEY: ["pnu_{36,}", "pnb_{36,}"]

# Stores of secrets
VAULT_TOKEN: ["hvs.{24,}", "hvb.{24,}", "hvr.{24,}"]
DOPPLER_TOKEN: ["dp.pt.{40,}", "dp.st.{40,}", "dp.ct.{40,}", "dp.sa.{40,}", "dp.said.{40,}", "dp.scim.{40,}",
  "dp.audit.{40,}"]
ONEPASSWORD_TOKEN: ["ops_eyJ{100,/}"]
AGE_SECRET_KEY: ["AGE-SECRET-KEY-{50,}"]

# Models
ANTHROPIC_API_KEY: ["sk-ant-{20,}"]
OPENAI_API_KEY: ["sk-proj-{20,}", "sk-svcacct-{20,}", "sk-admin-{20,}"]
OPENROUTER_API_KEY: ["sk-or-{40,}"]
GROQ_API_KEY: ["gsk_{40,}"]
XAI_API_KEY: ["xai-{60,}"]
PERPLEXITY_API_KEY: ["pplx-{40,}"]
CEREBRAS_API_KEY: ["csk-{40,}"]
NVIDIA_API_KEY: ["nvapi-{50,}"]
TOGETHER_API_KEY: ["tgp_v1_{40,}"]
HUGGING_FACE_TOKEN: ["hf_{30,}", "api_org_{30,}"]
REPLICATE_TOKEN: ["r8_{36,}"]
LANGSMITH_API_KEY: ["lsv2_pt_{32,}", "lsv2_sk_{32,}"]
WANDB_API_KEY: ["wandb_v1_{60,}", "wb_at_{30,}"]
FIRECRAWL_API_KEY: ["fc-{32}"]
TAVILY_API_KEY: ["tvly-{30,}"]

# Payments and shops
STRIPE_SECRET_KEY: ["sk_live_{16,}", "rk_live_{16,}", "sk_test_{60,}", "rk_test_{60,}"]
WEBHOOK_SECRET: ["whsec_{24,/}", "whsk_{40,/}", "pdl_ntfset_{40,/}"]
SQUARE_TOKEN: ["sq0atp-{22,}", "sq0csp-{40,}", "EAAA{60}", "EQAA{60}"]
PADDLE_API_KEY: ["pdl_live_apikey_{40,}", "pdl_sdbx_apikey_{40,}"]
SHOPIFY_TOKEN: ["shpat_{32,}", "shpss_{32,}", "shpca_{32,}", "shppa_{32,}", "shpua_{32,}"]

# The address of a blockchain's node ends in its key.
RPC_KEY: ["g.alchemy.com/v2/{20,}", "alchemyapi.io/v2/{20,}", "infura.io/v3/{32}", "infura.io/ws/v3/{32}", "quiknode.pro/{32,}",
  "core.chainstack.com/{32}", "p2pify.com/{32}", "go.getblock.io/{32}"]

# Mail and messages
SLACK_TOKEN: ["xoxb-{20,}", "xoxp-{20,}", "xoxa-{20,}", "xoxr-{20,}", "xoxs-{20,}", "xoxc-{20,}", "xoxd-{20,/}", "xoxe-{20,}",
  "xoxe.{20,}", "xwfp-{20,}", "xapp-{30,}"]
TELEGRAM_BOT_TOKEN: ["{0}:AA{33}"]
DISCORD_BOT_TOKEN: ["{26}.G{40,}", "{24}.G{40,}"]
META_ACCESS_TOKEN: ["EAA{100,}"]
SENDGRID_API_KEY: ["SG.{60,}"]
MAILCHIMP_API_KEY: ["{32}-us{1}", "{32}-us1{1}", "{32}-us2{1}"]
BREVO_API_KEY: ["xkeysib-{64,}", "xsmtpsib-{64,}"]
MAILERSEND_TOKEN: ["mlsn.{60,}"]
RESEND_API_KEY: ["re_{33}"]
# A webhook's address is all that it takes to post to it.
WEBHOOK: ["hooks.slack.com/services/{40,/}", "hooks.slack.com/workflows/{40,/}", "hooks.slack.com/triggers/{40,/}",
  "discord.com/api/webhooks/{40,/}", "discordapp.com/api/webhooks/{40,/}", "webhook.office.com/webhookb2/{36,/}"]

# Monitoring
GRAFANA_TOKEN: ["glsa_{32,}", "glc_{32,/}", "eyJrIjoi{60,/}"]
SENTRY_TOKEN: ["sntrys_{40,/}", "sntryu_{40,}", "sntrya_{40,}", "sntryi_{40,}", "sntrym_{40,}"]
DATADOG_TOKEN: ["ddpat_{30,}", "ddsat_{30,}", "ddap_{30,}", "ddapp_{30,}"]
NEW_RELIC_KEY: ["NRAK-{27,}", "NRII-{32,}", "NRIQ-{32,}", "{36}NRAL{0}"]
DYNATRACE_TOKEN: ["dt0c01.{80,}", "dt0s{70,}"]
POSTHOG_API_KEY: ["phx_{40,}", "phs_{40,}", "pha_{40,}", "phr_{40,}", "phh_{22}"]

# Work
LINEAR_API_KEY: ["lin_api_{40,}", "lin_oauth_{40,}"]
NOTION_TOKEN: ["ntn_{40,}", "secret_{43}"]
FIGMA_TOKEN: ["figd_{36,}"]
HUBSPOT_TOKEN: ["pat-na1-{36,}", "pat-na2-{36,}", "pat-eu1-{36,}"]
CONTENTFUL_TOKEN: ["CFPAT-{40,}"]
TYPEFORM_TOKEN: ["tfp_{40,}"]
DROPBOX_TOKEN: ["sl.{120,}"]
MAPBOX_SECRET_TOKEN: ["sk.eyJ{60,}", "tk.eyJ{60,}"]

# Forms that many providers share
API_KEY: ["sk-{20,}", "sk_{32,}"]
JWT: ["eyJ{40,}"]
