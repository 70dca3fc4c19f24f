# The verbs of cloud and infrastructure tools that only query, and print no credential.

aws:
  read_only:
    # A list of functions or apps holds their environment, unless the query picks other fields.
    - { if: "* list-*|wait", unless: [lambda list-functions|list-versions-by-function, amplify list-apps] }
    - { if: ["lambda list-functions --query=*FunctionName*|*FunctionArn*"], unless: ["--query=*Environment*|*?*|*@*"] }
    - if: ["* describe-*|get-*|head-*|search-*|batch-get-*|batch-describe-*"]
      unless:
        # These print a credential.
        - "* *secret-value*|*token*|*password*|*credential*|*login*|*api-key*|*private-key*|*key-pair-data*|*auth*"
        - "* *access-details*|*instance-access*|*compute-access*|*access-keys*|*stream-key*|*usage-plan-key*"
        - "* get-connection*|*signed-url*|*presigned*|*random*|*federation*|*user-pool-client*|get-id"
        # These print a workload's environment or keys among its settings.
        - "* get-function|get-function-configuration|describe-task-definition|batch-get-projects|get-app"
        - "* describe-configuration-settings|describe-vpn-connections|describe-launch-template-versions"
        - "* get-launch-template-data, apprunner describe-service"
        # These write to a file.
        - "* get-object|get-object-torrent|get-export|get-sdk|get-media*|get-clip|*job-output|*-block|get-profile"
        - "* get-configuration|*latest-configuration|*thing-shadow|*raw-message*|*version-asset|*unit-results"
        - "* get-tile|get-map-*|get-static-map|get-image-frame|get-read-set|get-reference|*-content|*-source"
        - "* get-introspection-schema|get-image-set-metadata|get-glyphs|get-sprites|get-style-descriptor"
    - s3 ls, logs tail|filter-log-events, dynamodb scan|query, cloudformation validate-template, cloudtrail lookup-events
    - configure get region|output, configure list|list-profiles
    - iam simulate-*|get-account-password-policy|get-account-authorization-details|get-credential-report|get-login-profile
    - { if: [help, "* help"], max_operands: 2 }
  not_read_only:
    - --with-decryption, --endpoint-url, --debug, --include-values, --cli-input-json, --cli-input-yaml, --outfile
    - "** *file://*|*fileb://*|userData, --attribute=userData"

gcloud:
  read_only:
    - if:
        - "** list|list-*|describe|get-iam-policy|get-ancestors|get-server-config|get-serial-port-output|get-health"
        - "** logs read|tail"
      # After a verb that acts, `list` would be the name of something.
      unless:
        - "** create|delete|update|set|set-*|add|add-*|remove|remove-*|ssh|scp|start|stop|reset|restart|resize|patch"
        - "** import|export|apply|submit|execute|call|publish|enable|disable|cp|mv|rm|rsync|connect|login|revoke"
        - "** activate*|unset|install|cancel|move|suspend|resume|attach-*|detach-*|restore|rollback|promote|clone"
        - "** destroy|undelete|access|sign*|encrypt|decrypt|print-*|write|pull|ack|seek|upgrade|failover|copy"
        - "** kill|drain|pause|purge|replace|migrate|init|rename|get-credentials|generate-*|send, * ** deploy|run list|describe"
    - version|help|topic, config get|get-value, logging read, storage ls|du, builds log
    - { if: info, only_options: [], max_operands: 1 }
    - { if: --help, only_options: [--help] }
  not_read_only: [--log-http, --flags-file, --access-token-file, --log-file, auth describe]

gsutil:
  read_only: [ls|du|stat|version|help, acl|iam|cors|lifecycle|versioning|label get]
  not_read_only: [-o]

az:
  read_only:
    - if: ["** list|list-*|show|show-*|exists|version|logs|get-instance-view|get-versions|get-upgrades|check-name", "** log tail"]
      # Most of these have a `list` or a `show` that prints the credential itself.
      unless:
        - "** *keys*|*-key|*credential*|*secret*|*connection-string*|*token*|appsettings|*publishing*|*password*|*sas*"
        - "** appconfig|app-insights, config|configure, acr run|build"
        - "** create|delete|update|set|add|remove|deploy|ssh|start|stop|restart|import|export|invoke|login|purge"
    - keyvault secret list
    - { if: --help, only_options: [--help] }
  not_read_only: [--debug, --show-secrets, --show-values, --file, --destination, --include-keys, --expand-keys]

terraform, tofu:
  traits: [configured]
  read_only:
    - version|validate|graph, providers schema, state list|show, workspace list|show
    - { if: providers, max_operands: 1 }
    - { if: [fmt -check], unless: [-write] }
    - fmt -write=false
    # Sensitive values are hidden, unless they are asked for by name or in a form for machines.
    - { if: output, only_options: [-no-color, -chdir], max_operands: 1 }
    - { if: show, only_options: [-no-color, -chdir] }
    - { if: [-help, -version, -v], only_options: [-help, -version, -v], max_operands: 1 }

pulumi:
  read_only: [version|whoami|about, stack ls|history, plugin ls]
  not_read_only: [--show-secrets]

# Lists and states of hosted apps. Their settings and variables are left out.
vercel:
  read_only: { if: [ls|list|whoami, project|projects|domains ls], only_options: [--prod] }

fly, flyctl:
  read_only: { if: [status, apps|machine|volumes|secrets list, auth whoami], only_options: [-a] }

heroku:
  read_only: { if: ps|apps|releases|addons|domains|whoami, only_options: [-a], max_operands: 1 }

netlify:
  read_only: { if: status|sites:list, only_options: [], max_operands: 1 }
