// An earlier release let Swagger UI and Scalar keep a sign-in here, with its password. Each of our pages removes it.
for (const key of Object.keys(localStorage)) {
  if (key === 'authorized' || /scalar-.*auth/.test(key)) localStorage.removeItem(key);
}
