# Copy one site into a folder that opens with no network:
#
#   scrapy crawl mirror -a job=site.yaml
#
# Put your site's address after `start`; nothing else is needed. Everything under that
# address's folder is copied, with the images, styles and scripts that its pages use.
# As it stands, the job copies a small example site that comes with mirrorbot.
start: http://mirrorbot.localhost/

# Fetch the files, point their links at each other, and build a search page.
steps: [download, localize, index]

# Common choices. docs/job-reference.md has every key.
#
# output: mirrors/site        # where the copy goes; run again to update it
# scope:
#   within: host              # the whole host rather than the start's folder
# limits:
#   depth: 3                  # clicks from the start page
#   size: 2GB
# rules:
#   follow:
#     - deny: "*.zip"
# network:
#   delay: 1s                 # go gently on a small server
