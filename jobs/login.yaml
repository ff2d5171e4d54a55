# Copy the pages behind a login form. docs/logins.md explains each key.
#
#   PASSWORD=... mirrorbot run login.yaml
#
# Put in your site's addresses, and the names that its form gives to its fields.
# If they do not fit, the run stops and lists the forms and fields that it found.
start: https://example.org/members/

session:
  forms:
    - page: https://example.org/login   # where the form is
      action: /login                    # where it is sent: the form's action attribute
      fields:                           # hidden fields, such as a CSRF token, come from the page
        username: ann
        password: "${PASSWORD}"
      expect: Sign out                  # text that only those logged in are shown

  # For a login with a captcha, a second factor or a script, log in with your browser
  # and export its cookies instead:
  #
  # cookie_file: cookies.txt
  #
  # For a site that makes the browser itself ask for a password (HTTP Basic or Digest):
  #
  # auth:
  #   - {host: example.org, user: ann, password: "${PASSWORD}"}
