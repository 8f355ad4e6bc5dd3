# An example on a saved page, so it works offline. From the repository's root:
#
#   selheal check
#   selheal extract --format csv
#   selheal heal --dry-run --page events=selectors/pages/events-redesigned.html
pages:
  events:
    url: pages/events.html   # a live page's address starts with https://
    item: li.event
    fields:
      title:
        selector: h3.event-title
        description: The name of each event
      link: h3.event-title a::attr(href)
      when:
        selector: span.when
        pattern: '\d\d:\d\d'
      where: span.where
      fee: {selector: span.fee, optional: true}
