# Sample every site of a list, with one overview page and one archive for them all.
#
#   mirrorbot run batch --set batch=my-sites.txt
#   mirrorbot dispatch batch --set batch=my-sites.txt --node http://crawler1:6800 --node http://crawler2:6800
#
# As it is, the job runs on two parts of the example site that comes with mirrorbot.
batch: batch-sites.txt      # beside this file; a URL will do too
output: mirrors/batch       # each site gets a folder in it, named by its id
steps: [download, localize, archive]

sample: true                # leave this out to copy the sites whole

network:
  parallel_sites: 16

# notify:
#   email: me@example.org
#   smtp: "smtp://me:${SMTP_PASSWORD}@mail.example.org:587"
