"""The fixed limits, set above what real sites need. Past one, that URL fails and the crawl goes on."""

KIB = 1024
MIB = 1024 * KIB
GIB = 1024 * MIB

MAX_URL_LENGTH = 16 * KIB  # Common servers refuse a request line of more than 8 kB.
MAX_REDIRECTS = 20  # What browsers allow.
MAX_NESTING = 32  # Frames and imports in a row, which cost no depth and so need an end of their own.
MAX_DOCUMENT_SIZE = 64 * MIB  # Scanned for links in memory; the largest one-page manuals are a quarter of this.
MAX_DECOMPRESSION_RATIO = 200  # Real text shrinks up to about 50 times, a gzip bomb 1,000 times.
RATIO_FLOOR = 256 * MIB  # Output before the ratio is judged: small, repetitive files exceed any ratio.
MAX_HEADER_SIZE = 256 * KIB  # One line; Chromium allows as much for all of them.
MAX_HEADERS = 512  # Real replies have a few dozen, mostly cookies.
MAX_ROBOTS_SIZE = 1 * MIB  # RFC 9309 asks for at least 500 KiB.
MAX_SITEMAPS = 5000  # Room for 250 million URLs.
MAX_RETRY_AFTER = 600.0  # Seconds; a longer wait is better spent between two runs.
MIN_TRANSFER_RATE = 100  # Bytes a second over twice the timeout; a slower server only holds the connection.
MAX_UNSIZED_SIZE = 16 * GIB  # A body of undeclared length may be an endless stream.
MAX_UNSIZED_TIMEOUTS = 120  # How long such a body may take, in network.timeouts: a radio stream never ends.
MAX_UNSIZED_DOCUMENT_TIMEOUTS = 10  # The same for a document, which no real site takes minutes to send.
