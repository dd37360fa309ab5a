try {
  const go = new Go();
  const { instance } = await WebAssembly.instantiateStreaming(fetch("client.wasm"), go.importObject);
  go.run(instance);
} catch (error) {
  document.getElementById("reason").textContent = `The game did not load: ${error.message}`;
}
