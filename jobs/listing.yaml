# Copy a server's directory listing ("Index of /pub/") with every file and folder under it.
#
#   mirrorbot run listing https://example.org/pub/
#
# End the URL with a slash, so that the link to the parent folder is out of scope.
# With no URL, the job runs on the example site that comes with mirrorbot.
start: http://mirrorbot.localhost/

rules:
  follow:
    # A link with a query only sorts the same listing another way.
    - deny: {url: 're:\?', kind: page}
  # To leave out very large files:
  # download:
  #   - deny: {size_at_least: 1GB}

# To keep every file exactly as served, without the listings themselves, add this under `rules`:
#   save:
#     - deny: "*/"
# and this at the top level:
# steps: [download]
