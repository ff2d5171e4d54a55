"""Mirror a shop's catalogue, and scrape its products on the way.

scrapy runspider catalogue.py -a start=https://shop.example.org/ -a currency=EUR -O products.csv
"""

from mirrorbot.spiders import MirrorSpider


class CatalogueSpider(MirrorSpider):
    name = "catalogue"
    currency = "USD"

    def should_follow(self, link):
        return link.text != "Add to basket"

    def extra_links(self, response):
        return response.css("button::attr(data-next-page)").getall()

    def parse_page(self, response):
        for product in response.css(".product"):
            yield {
                "name": product.css("h2::text").get(),
                "price": product.css(".price::text").get(),
                "currency": self.currency,
                "page": response.url,
            }
