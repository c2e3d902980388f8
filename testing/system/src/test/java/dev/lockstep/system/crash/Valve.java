package dev.lockstep.system.crash;

import dev.lockstep.cli.Cli;
import dev.lockstep.testing.ScratchDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;

/** Stands before a database, and holds back the first reply that has {@link #MARK} in it, which stops a copy at that row. */
final class Valve implements AutoCloseable {
    static final String MARK = "~".repeat(64);

    private final ScratchDatabase database;
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
    private volatile boolean isHolding;

    Valve(ScratchDatabase database) throws IOException {
        this.database = database;
        new Thread(this::acceptUntilClosed).start();
    }

    String url() {
        return new ScratchDatabase(listener.getLocalPort(), database.name()).url();
    }

    void awaitHolding() {
        Cli.patiently().until(() -> isHolding);
    }

    private void acceptUntilClosed() {
        try {
            while (true) {
                Socket client = listener.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), database.port());
                new Thread(() -> pass(client, server)).start();
                new Thread(() -> pass(server, client)).start();
            }
        } catch (IOException e) {
            // The valve is closed.
        }
    }

    private void pass(Socket from, Socket to) {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] bytes = new byte[8192];
            int matched = 0;
            for (int length; (length = from.getInputStream().read(bytes)) > 0; ) {
                for (int index = 0; index < length; index++) {
                    matched = bytes[index] == MARK.charAt(0) ? matched + 1 : 0;
                    if (matched == MARK.length()) {
                        isHolding = true;
                        closed.join();
                        return;
                    }
                }
                to.getOutputStream().write(bytes, 0, length);
            }
        } catch (IOException e) {
            // One end has gone, and now the other knows.
        }
    }

    @Override
    public void close() throws IOException {
        closed.complete(true);
        listener.close();
    }
}
