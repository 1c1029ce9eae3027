# yaml-language-server: $schema=./leakbell.schema.json
# Each section of the config; docs/configuration.md lists every key. Only api.key and one domain are required.
# ${NAME} comes from the environment or from the .env beside this file; see example.env.

dataDir: ./data
redis: ${REDIS_URL} # leave out for the embedded engine

api:
  key: ${WHITEINTEL_API_KEY}
  url: https://api.whiteintel.io
  throttle: 5s
  reserve: 10% # left for the people who share the key
  quota: { daily: 500, feed: 20 } # leave out to learn them
  probe: true
  # webhookSecret: ${WHITEINTEL_WEBHOOK_SECRET} # lets the vendor's webhook start a check at once

domains:
  - example.com
  - name: example.org
    tags: [client-b]
    keywords: [Example Group] # names to match in the threat feed
    loginHosts: [sso.example.net] # where staff sign in, outside the domain

organisations: # companies of several domains, beside or instead of the list above
  acme:
    name: Acme Ltd
    domains: [acme.example, acme-shop.example]
    accountDomains: [acme.onmicrosoft.com] # usernames here are its own; they are not polled
    staffHosts: [vpn.acme.example] # only staff sign in here; polled for any username
    workApps: [crm.example.net] # applications with passwords of their own
    addresses: [{ address: cfo.home@example.net, label: CFO }] # ask the person first
    suppliers: [{ domain: supplier.example, keywords: [Supplier Logistics] }]
    # directory: { type: entra, tenant: acme.onmicrosoft.com, clientId: "${ENTRA_CLIENT_ID}", clientSecret: "${ENTRA_CLIENT_SECRET}" }
    # directory: { type: okta, url: https://acme.okta.com, token: "${OKTA_TOKEN}" }
    # contain: { auto: true, except: ["breakglass-*"], perHour: 5 } # leave it out for reading only
    # tell: { via: EMAIL-CHANNEL, contact: helpdesk@acme.example } # lets leakbell mail each exposed person

sources:
  stealer: { every: 5m }
  combolist: { every: 1h }
  breaches: true
  lookalikes: true
  feed: true
  news: false

channels:
  soc:
    type: slack
    url: ${SLACK_WEBHOOK_URL}
    alerts: { minSeverity: medium }
    updates: true # also told of changes to cases, and of overdue ones
  pager:
    type: pagerduty
    routingKey: ${PAGERDUTY_KEY}
    alerts: { minSeverity: critical }
    health: false
  it:
    type: teams
    url: ${TEAMS_URL}
    alerts: { kinds: [stealer] }
  siem:
    type: webhook
    url: https://siem.example.com/in
    secret: ${WEBHOOK_SECRET}
    headers: { x-team: soc }
  client-b:
    type: email
    smtp: ${SMTP_URL}
    from: leakbell@example.com
    to: [security@example.org]
    scope: { tags: [client-b] }
    alerts: false
    digest: { at: "08:00", timezone: Europe/Berlin }
    report: monthly

deadlines: { critical: 1h, high: 1d } # to acknowledge a case

ignore:
  - kind: lookalike
    subject: "*.example.net"
    reason: Registered by us
    until: 2027-06-30

peopleFile: people.example.csv
retention: 400d
heartbeat: ${HEARTBEAT_URL}

http:
  listen: 127.0.0.1:8080
  token: ${LEAKBELL_TOKEN}
  publicUrl: https://leakbell.example.com
  # oidc: { issuer: https://id.example.com, clientId: leakbell, clientSecret: "${OIDC_SECRET}" }

users:
  analyst-1: { email: analyst1@example.com, role: responder }
