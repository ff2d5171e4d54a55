"""Mirror a site that logs in through a JSON API, without its cookie banner.

INTRANET_PASSWORD=... scrapy runspider intranet.py -a start=https://intranet.example.org/ -a user=me
"""

import os
from urllib.parse import urljoin

from scrapy.http import JsonRequest

from mirrorbot.errors import MirrorError
from mirrorbot.spiders import MirrorSpider


class IntranetSpider(MirrorSpider):
    name = "intranet"
    user = "archivist"

    def configure(self, job):
        return job.changed({"scope.within": "host"})

    async def login(self):
        credentials = {"user": self.user, "password": os.environ["INTRANET_PASSWORD"]}
        response = await JsonRequest(urljoin(self.job.start[0], "/api/session"), data=credentials)
        if response.status != 200:
            raise MirrorError(f"The intranet refused the login of {self.user}.")

    def transform(self, document):
        document.css("#cookie-banner").drop()
