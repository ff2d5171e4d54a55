# Copy a site that is built by JavaScript, such as a React or Vue application. It needs Playwright and Chromium.
#
#   mirrorbot run app https://app.example.org/
#
# With no URL, the job runs on the example site that comes with mirrorbot.
start: http://mirrorbot.localhost/

# Every page that has scripts. Rendering is slow, so name the pages if only some need it: ["/", "/shop/*"]
render: true

rules:
  follow:
    # Rules also govern what a page's scripts ask for. These requests would only count the visit.
    - deny: {host: ["*.google-analytics.com", "*.googletagmanager.com", "*.doubleclick.net"]}
