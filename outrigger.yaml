# What `npm run deploy` deploys, to the account and region of your AWS profile. See docs/reference/deployment.md.
clusters:
  my-cluster: # The name of your EKS cluster.
    grants:
      - namespaces: ['*']
        secretsManager: ['shared/*', '${cluster}/*', 'teams/${namespace}/*']
        parameterStore: ['/shared/*', '/${cluster}/*', '/teams/${namespace}/*']
