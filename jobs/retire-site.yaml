# Retire a site: turn it into plain files for any static host, with its old URLs still working.
#
#   mirrorbot run retire-site https://old.example.org/ --set files.base_url=https://archive.example.org/
#
# With no URL, the job runs on the example site that comes with mirrorbot. docs/publishing.md has the rest.
start: http://mirrorbot.localhost/

# The last step packs the result as <output>.tar.gz, ready to upload.
steps: [download, localize, index, archive]

scope:
  within: host
  # Find the pages that nothing links to, and keep the sitemaps themselves.
  sitemaps: true

files:
  # The site's own host is the root of the folder, and /about/ stays /about/.
  layout: site
  # Where the copy will be published. Canonical links, feeds and sitemaps move here.
  base_url: https://archive.example.org/
  # Also keep the server's own replies, in _mirrorbot/warc/.
  # warc: true

# A mail when the run ends, well or badly.
# notify:
#   email: me@example.org
#   smtp: "smtp://me@example.org:${SMTP_PASSWORD}@mail.example.org:587"
