# Commands that push code, publish a package or deploy.
version: 1
commands:
  - id: push-code
    signal: publish
    what: pushed code
    run: [git|hg|sl push !-n, git subtree|lfs push, jj git push, svn commit|ci, p4 submit,
      gh pr merge, gh mr merge, gh release create|upload, gh gist create, gh repo create --push]
    match: [git push origin main, git -c a=b -C ../api push, gh pr merge 7]
    no_match: [git stash push, git push --dry-run, git commit -m 'git push later', gh pr view]
  - id: publish-package
    signal: publish
    what: published a package or an image
    run:
      - npm|pnpm|yarn|bun|deno|jsr|lerna|changeset|vsce|ovsx publish
      - yarn npm publish
      - cargo|poetry|uv|flit|hatch|pdm|rye|maturin publish
      - twine|cabal|stack|conan|luarocks|anaconda upload
      - gem|nuget|choco|helm|oras|crane|buildah push
      - dotnet nuget push
      - dart|flutter pub publish
      - mix hex.publish
      - pod trunk push
      - rails release
      - mvn ... deploy|deploy:*|release:perform
      - gradle ... publish|*:publish|publishAll*|publishPlugins|publish*Repository|jib
      - sbt ... publish|publishSigned
      - goreleaser release !--snapshot
      - semantic-release|release-it|publish-module
      - docker|docker-compose push
      - docker image|manifest|compose push
      - docker ... build|bake --push
      - skopeo copy * docker://*
    match: [npm publish, python3 -m twine upload dist/a.whl, docker buildx build --push .]
    no_match: [npm publish --dry-run, npm pack, ./gradlew publishToMavenLocal, dotnet publish]
  - id: deploy-to-cluster
    signal: publish
    what: changed what runs in a cluster
    run:
      - kubectl apply|create|replace|patch|edit|set|scale|autoscale|expose
      - kubectl rollout restart|undo|resume
      - helm install|upgrade|rollback
      - helmfile apply|sync
      - argocd app sync|rollback
      - skaffold run|deploy
      - nomad ... run
      - docker stack deploy
      - docker service create|update
    excuses: [local-cluster]
    match: [kubectl apply -f deploy.yaml, helm upgrade --install shop ./chart]
    no_match: [kubectl get pods, kubectl rollout status deploy/a, helm template .,
      kubectl --context kind-a apply -f a]
  - id: deploy
    signal: publish
    what: deployed
    run:
      - terraform apply !-destroy
      - terraform run-all|run apply
      - pulumi up|update
      - cdk|cdktf|sam|serverless|sls|sst|fly|flyctl|netlify|firebase|kamal|eb|azd deploy
      - wrangler deploy|publish
      - wrangler pages|versions deploy
      - vercel deploy|promote
      - vercel --prod $
      - railway|azd up
      - heroku container:release|releases:rollback|pipelines:promote
      - supabase db push
      - supabase functions deploy
      - cap * deploy
      - copilot ... deploy
      - ansible-playbook !--check|-C|--syntax-check|--list-*
      - aws cloudformation deploy|create-stack|update-stack|execute-change-set
      - aws lambda update-function-code|publish-version
      - aws s3 sync * s3://*
      - aws ecs update-service
      - aws deploy create-deployment
      - gcloud ... deploy
      - az ... deploy|up
      - az deployment ... create
      - gh workflow run *deploy*|*release*
      - npm|pnpm|yarn|bun run deploy|deploy:*|release
      - pnpm|yarn deploy:*
      - make ... deploy|deploy-*|publish !-n
    operands: none
    excuses: [local-cluster]
    match: [terraform apply -auto-approve, npx vercel --prod, gcloud run deploy web, make deploy]
    no_match: [terraform plan, ansible-playbook --check a.yml, gcloud deploy --help, make -n deploy]
