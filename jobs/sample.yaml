# A small, even sample of a site: the start page, 15 pages that it links to, and 3 from each of those.
#
#   mirrorbot run sample https://example.org/
#
# With no URL, the job runs on the example site that comes with mirrorbot.
start: http://mirrorbot.localhost/

scope:
  within: host

sample:
  pages: [15, 3]          # from each page of the level above; up to six levels
  text_links_only: true
  skip: [ads, guestbooks, shopping, chat, login, flash]

limits:
  time: 8m
