# Copy the current articles of a wiki, without their histories, edit forms and special pages.
# The rules suit MediaWiki and DokuWiki.
#
#   mirrorbot run wiki https://wiki.example.org/wiki/Main_Page
#
# With no URL, the job runs on the example site that comes with mirrorbot.
start: http://mirrorbot.localhost/

steps: [download, localize, index]

rules:
  follow:
    # Styles, scripts and pictures often come through the same scripts as the pages below.
    - allow: {kind: requisite}
    # Edit forms, histories, old revisions and other views of an article.
    - deny: 're:[?&;](action|veaction|oldid|curid|diff|printable|mobileaction|redirect|do|rev|idx)='
    # Special pages, talk pages and user pages. Add their names in your wiki's language.
    - deny: 're:[/=](Special|Talk|User|\w+_talk):'

network:
  # A wiki builds each page on request, so go gently.
  connections: 2
