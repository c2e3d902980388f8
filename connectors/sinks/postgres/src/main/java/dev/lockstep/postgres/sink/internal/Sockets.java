package dev.lockstep.postgres.sink.internal;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.SocketFactory;

/**
 * Tells of each socket that the driver makes, before it is connected. Closing that is the only way to end a login that
 * gets no answer. The driver takes a factory by its class's name alone, so the thread carries whom to tell.
 */
public final class Sockets extends SocketFactory {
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

    @Override
    public Socket createSocket(String host, int port) {
        throw unused();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) {
        throw unused();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) {
        throw unused();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) {
        throw unused();
    }

    private static UnsupportedOperationException unused() {
        return new UnsupportedOperationException("the driver connects its sockets itself");
    }
}
