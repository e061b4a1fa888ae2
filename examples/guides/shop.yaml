openapi: 3.1.0
info: { title: Shop, version: '1' }
paths:
  /orders/{id}:
    get:
      operationId: getOrder
      summary: Find an order.
      parameters: [{ name: id, in: path, required: true, schema: { type: string } }]
