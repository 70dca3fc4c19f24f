# Clusters, clouds and hosted services.

kubectl, oc:
  options:
    -n, --namespace: value
    -A, --all-namespaces: flag
    --context: value
    --kubeconfig: value
    --cluster: value
    --user: value
    -s, --server: value
    --token: value
    --as: value
    --as-group: value
    --request-timeout: value
    -v, --v: value
    -l, --selector: value
    --field-selector: value
    -c, --container: value
    -o, --output: value
    --template: value
    -L, --label-columns: value
    -f, --filename: value
    -k, --kustomize: value
    --grace-period: value
    --timeout: value
    --replicas: value
    --sort-by: value
    --tail: value
    --since: value
    --type: value
    --image: value
    --dry-run: joined
  verbs:
    get, describe, apply, delete:
      options:
        -R, --recursive: flag
        -w, --watch: flag
    patch:
      options:
        -p, --patch: value
    logs:
      options:
        -f, --follow: flag
        -p, --previous: flag
    exec, run, debug, rsh:
      traits: [remote]
      operands: [value, command]
      options:
        -i, --stdin: flag
        -t, --tty: flag
        --env: value
        --restart: value
        --target: value

microk8s, k3s, k0s:
  traits: [prefix]
  operands: [command]

helm:
  operands: [verb]
  options:
    -n, --namespace: value
    --kube-context: value
    --kubeconfig: value
    -f, --values: value
    --set: value
    --set-string: value
    --version: value
    -o, --output: value
    --timeout: value
    --revision: value
  verbs:
    uninstall: { aliases: [un, delete, del] }
    list: { aliases: [ls] }
    upgrade:
      options:
        -i, --install: flag

heroku:
  options:
    -a, --app: value
    -r, --remote: value
    --confirm: value
  verbs:
    run: { traits: [remote], operands: [line] }
    pg:psql:
      stdin: query
      options:
        -c, --command: query

fly, flyctl:
  traits: [remote]
  operands: [verb]
  options:
    -a, --app: value
    -c, --config: value
    -C, --command: script

gcloud:
  traits: [remote]
  operands: [verb]
  options:
    -q, --quiet: flag
    --project: value
    --account: value
    --configuration: value
    --zone: value
    --region: value
    --location: value
    --format: value
    --filter: value
    --verbosity: value
    --impersonate-service-account: value
    --billing-project: value
    --num-nodes: value
    --size: value
    --limit: value
    --command: script
    --sql: query

gsutil:
  traits: [options_before_verb]
  operands: [verb]
  options:
    -m: flag
    -q: flag
    -o: value
    -h: value
    -u: value
    -i: value

aws:
  aliases: [aws-cli, awscli]
  traits: [remote]
  operands: [verb]
  options:
    --no-cli-pager: flag
    --no-paginate: flag
    --no-sign-request: flag
    --profile: value
    --region: value
    --output: value
    --endpoint-url: value
    --color: value
    --ca-bundle: value
    --cli-read-timeout: value
    --cli-connect-timeout: value
    --include: value
    --exclude: value
    --change-batch: value
    --desired-count: value
    --desired-capacity: value
    --query: text
    --description: text
    --command: script
    --sql: query
    --query-string: query
    --statement: query

az:
  traits: [remote]
  operands: [verb]
  options:
    -g, --resource-group: value
    -n, --name: value
    -o, --output: value
    -s, --subscription: value
    -l, --location: value
    --method: value
    --mode: value
    --query: text
    --scripts: script
    --command: script

terraform, tofu, terragrunt:
  traits: [single_dash]
  operands: [verb]
  options:
    -var: value
    -var-file: value
    -target: value
    -replace: value
    -state: value
    -out: write
    -chdir: dir

pulumi:
  operands: [verb]
  options:
    -s, --stack: value
    -y, --yes: flag
    -m, --message: text
    -C, --cwd: dir

cdk:
  aliases: [aws-cdk]

firebase:
  aliases: [firebase-tools]

vercel:
  options:
    -v, --version: flag
    -S, --scope: value
    -t, --token: value
    -e, --env: value
    -b, --build-env: value
    --target: value
    --cwd: dir

# Without `--yes`, it asks before it writes over a file that is not its own.
vercel env pull:
  in_folders: { names: [], default: .env.local }
  options:
    -y, --yes: flag
    --environment: value
    --git-branch: value
  when:
    --yes: { operands: [write] }

netlify:
  aliases: [netlify-cli]

rclone:
  operands: [verb]
  options:
    -n, --dry-run: flag
    -v, --verbose: flag
    --config: value

# The cloud pack has phrases of its own for these. It takes a program that the table lacks for a hosted service's.
? amplify, argocd, atlas, azcopy, azd, b2, borg, cdk, cdktf, civo, colima, consul, copilot, databricks, doctl, eb,
  eksctl, firebase, flux, hcloud, helmfile, ibmcloud, istioctl, k3d, kind, kops, kubeadm, linode-cli, mc, minikube,
  neon, neonctl, netlify, nomad, oci, openstack, pscale, restic, s3cmd, s5cmd, sam, scw, serverless, skaffold, sls,
  sst, vault, velero, vercel, virsh, vultr-cli
: operands: [verb]

http, https, xh, xhs:
  options:
    -a, --auth: value
    -A, --auth-type: value
    -o, --output: write
    --raw: value
    --session: value
    --timeout: value
    -d, --download: flag

wrangler:
  stdin: query
  options:
    -e, --env: value
    -c, --config: value
    --command: query

ansible-playbook:
  options:
    -C, --check: flag

semantic-release:
  options:
    -d, --dry-run: flag
