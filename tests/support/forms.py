from html.parser import HTMLParser


class Form(HTMLParser):
    """What a browser would send for a page's form."""

    def __init__(self, client, url, html=None):
        super().__init__()
        self.client, self.url, self.values, self.inside = client, url, {}, None
        self.feed(client.get(url).text if html is None else html)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        kind = attrs.get("type")
        if tag in ("select", "textarea"):
            self.inside = tag, attrs["name"]
        elif tag == "option" and "selected" in attrs and self.inside:
            self.values[self.inside[1]] = attrs["value"]
        elif tag == "input" and "name" in attrs and kind != "submit" and (kind != "checkbox" or "checked" in attrs):
            self.values[attrs["name"]] = attrs.get("value", "on" if kind == "checkbox" else "")

    def handle_data(self, data):
        if self.inside and self.inside[0] == "textarea":
            self.values[self.inside[1]] = data.removeprefix("\n")

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self.inside = None

    def submit(self, **changes):
        values = {name: str(value).replace("\n", "\r\n") for name, value in (self.values | changes).items()}
        return self.client.post(self.url, values, follow=True).text
