# Keep only a site's pictures. Its pages are read for their links, but not saved.
#
#   mirrorbot run pictures https://example.org/gallery/
#
# With no URL, the job runs on the example site that comes with mirrorbot.
start: http://mirrorbot.localhost/

rules:
  # To leave out thumbnails and icons:
  # download:
  #   - deny: {type: image/*, size_at_most: 10kB}
  save:
    - allow: {type: image/*}
    - deny: "*"

scope:
  # Galleries often link to full-size pictures that lie in another folder or on another host.
  attachments: ["*.jpg", "*.jpeg", "*.png", "*.gif", "*.webp", "*.avif"]
