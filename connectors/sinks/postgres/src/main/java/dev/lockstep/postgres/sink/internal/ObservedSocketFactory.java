package dev.lockstep.postgres.sink.internal;

import dev.lockstep.postgres.client.internal.DriverSocketFactory;
import java.io.IOException;
import java.net.Socket;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Hands each socket that the driver makes to a listener, before it is connected. Closing the socket is the only way to end a
 * login that gets no answer. The driver creates its factory from a class name, so the listener is passed in a thread local.
 */
public final class ObservedSocketFactory extends DriverSocketFactory {
    private static final ThreadLocal<Consumer<Socket>> LISTENER = ThreadLocal.withInitial(() -> socket -> {});

    static <T> T watching(Consumer<Socket> listener, Supplier<T> login) {
        LISTENER.set(listener);
        try {
            return login.get();
        } finally {
            LISTENER.remove();
        }
    }

    static void shut(Socket socket) {
        try {
            socket.close();
        } catch (IOException e) {
            // It is of no more use either way.
        }
    }

    @Override
    public Socket createSocket() {
        Socket socket = new Socket();
        LISTENER.get().accept(socket);
        return socket;
    }
}
