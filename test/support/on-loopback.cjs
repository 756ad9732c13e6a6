// Preloaded into a server that would listen on every address and a fixed port. It takes a free one on loopback, and prints it.

const { Server } = require('node:net');

const { listen } = Server.prototype;
Server.prototype.listen = function () {
  return listen.call(this, 0, '127.0.0.1', () => console.log(`http://127.0.0.1:${this.address().port}/mcp`));
};
