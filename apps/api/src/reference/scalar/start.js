// Fonts, telemetry, the assistant and the toolbar would each contact Scalar's own servers.
window.Scalar.createApiReference('#reference', {
  url: '/openapi.json',
  persistAuth: true,
  authentication: { preferredSecurityScheme: 'bearer' },
  withDefaultFonts: false,
  telemetry: false,
  agent: { disabled: true },
  mcp: { disabled: true },
  showDeveloperTools: 'never',
  hideClientButton: true,
});
