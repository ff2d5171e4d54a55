# Copy a site through a proxy, gently. docs/network.md explains each key.
#
#   PROXY_PASSWORD=... mirrorbot run proxy.yaml
#
# Put in your site's address and your proxy's. Without `proxy`, the variables
# http_proxy, https_proxy, all_proxy and no_proxy apply.
start: https://example.org/

network:
  # Or host:port with no credentials, or socks5://127.0.0.1:1080 for a tunnel made with `ssh -D 1080`.
  proxy: "http://ann:${PROXY_PASSWORD}@proxy.example.org:3128"
  # A proxy that opens TLS signs with a CA of its own:
  # verify_tls: company-ca.pem

  # Leave room for the others who share the line.
  connections: 4
  bandwidth: 2MB
