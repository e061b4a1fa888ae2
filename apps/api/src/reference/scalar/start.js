// Fonts, telemetry, the assistant and the toolbar would each contact Scalar's own servers.
window.Scalar.createApiReference('#reference', {
  url: new URL('../openapi.json', document.currentScript.src).href,
  // To stay signed in, it would keep the password in localStorage.
  persistAuth: false,
  authentication: { preferredSecurityScheme: 'bearer' },
  withDefaultFonts: false,
  telemetry: false,
  agent: { disabled: true },
  mcp: { disabled: true },
  showDeveloperTools: 'never',
  hideClientButton: true,
});
