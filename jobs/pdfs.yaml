# Keep only the PDFs that a site links to. Its pages are read for their links, but not saved.
#
#   mirrorbot run pdfs https://example.org/reports/
#
# With no URL, the job runs on the example site that comes with mirrorbot.
start: http://mirrorbot.localhost/

scope:
  # Also take the PDFs that lie in another folder or on another host.
  attachments: ["*.pdf"]

rules:
  # Save the requests for what can neither be a PDF nor link to one.
  follow:
    - deny: ["*.css", "*.js", "*.png", "*.jpg", "*.jpeg", "*.gif", "*.webp", "*.svg", "*.woff2"]
  # Cut anything else off at its headers, unless it is a page or a PDF.
  download:
    - allow: {type: [text/html, application/xhtml+xml, application/pdf]}
    - allow: "*.pdf"
    - deny: "*"
  # The type finds /download?id=7, and the name finds a PDF that is sent with the wrong type.
  save:
    - allow: {type: application/pdf}
    - deny: {type: text/html}
    - allow: "*.pdf"
    - deny: "*"
