package dev.lockstep.postgres.source.internal.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.lockstep.postgres.client.internal.DriverSocketFactory;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.client.internal.PostgresClient;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import javax.net.SocketFactory;
import org.postgresql.PGConnection;
import org.postgresql.core.PGStream;
import org.postgresql.jdbc.SslMode;
import org.postgresql.ssl.MakeSSL;
import org.postgresql.util.HostSpec;

/**
 * Finds the time zone that a new session gets from the server, the database or the role. The driver overrides all
 * three with the JVM's zone as it connects, and only a superuser may read the server's files. So this socket factory
 * removes the zone from the driver's first message. TLS lies beneath that socket, and the driver's own code sets it
 * up.
 */
public final class DefaultTimeZone extends DriverSocketFactory {
    private static final String TLS_MODE = "lockstepSslmode";
    private static final String REJECTED = "28000";
    private static final int SSL_REQUEST = 80877103;
    private static final int TIMEOUT_MILLIS = 10_000;
    private static final int BUFFER_BYTES = 8192;

    private final Properties login;

    /** The driver calls this. */
    public DefaultTimeZone(Properties login) {
        this.login = login;
    }

    static String timeZone(PostgresAddress address) {
        String mode = address.parameters().getOrDefault("sslmode", "prefer");
        try {
            try {
                return timeZone(address, mode.equals("allow") ? "disable" : mode);
            } catch (SQLException e) {
                // Like the driver, these two modes try the other way if pg_hba.conf rejects the first.
                if (!REJECTED.equals(e.getSQLState()) || !(mode.equals("allow") || mode.equals("prefer"))) {
                    throw e;
                }
                return timeZone(address, mode.equals("allow") ? "require" : "disable");
            }
        } catch (SQLException e) {
            // The driver wraps what the socket's own handshake has raised.
            throw PostgresFailures.atLogin(
                    address,
                    e.getCause() instanceof IOException io && io.getCause() instanceof SQLException tls ? tls : e);
        }
    }

    private static String timeZone(PostgresAddress address, String tlsMode) throws SQLException {
        Properties login = new Properties();
        login.setProperty(TLS_MODE, tlsMode);
        login.setProperty("sslmode", "disable");
        login.setProperty("gssEncMode", "disable");
        login.setProperty("socketFactory", DefaultTimeZone.class.getName());
        login.setProperty("ApplicationName", SourceConnections.APPLICATION);
        login.setProperty("socketTimeout", "60");
        try (Connection connection = PostgresClient.logIn(address, login)) {
            return requireNonNull(connection.unwrap(PGConnection.class).getParameterStatus("TimeZone"));
        }
    }

    @Override
    public Socket createSocket() throws IOException {
        HostSpec server = new HostSpec(login.getProperty("PGHOST"), Integer.parseInt(login.getProperty("PGPORT")));
        PGStream stream = new PGStream(SocketFactory.getDefault(), server, TIMEOUT_MILLIS, BUFFER_BYTES);
        try {
            stream.setNetworkTimeout(TIMEOUT_MILLIS);
            startTls(stream);
            return new WithoutZone(stream.getSocket());
        } catch (IOException | SQLException e) {
            stream.close();
            throw new IOException(e.getMessage(), e);
        }
    }

    private void startTls(PGStream stream) throws IOException, SQLException {
        Properties secure = new Properties(login);
        secure.setProperty("sslmode", login.getProperty(TLS_MODE));
        SslMode mode = SslMode.of(secure);
        if (mode == SslMode.DISABLE) {
            return;
        }
        stream.sendInteger4(2 * Integer.BYTES);
        stream.sendInteger4(SSL_REQUEST);
        stream.flush();
        if (stream.receiveChar() == 'S') {
            MakeSSL.convert(stream, secure);
        } else if (mode.requireEncryption()) {
            throw new SQLException("The server does not support SSL.", "08004");
        }
    }

    /** A connected socket that rewrites the first message which is flushed to it. */
    private static final class WithoutZone extends Socket {
        private final Socket socket;
        private final OutputStream out;

        WithoutZone(Socket socket) throws IOException {
            this.socket = socket;
            OutputStream server = socket.getOutputStream();
            this.out = new ByteArrayOutputStream() {
                private boolean isFirst = true;

                @Override
                public void flush() throws IOException {
                    if (size() > 0) {
                        server.write(isFirst ? withoutZone(toByteArray()) : toByteArray());
                        server.flush();
                        isFirst = false;
                        reset();
                    }
                }
            };
        }

        /** The message is its length, the protocol's version, and then names and values that each end in a zero. */
        private static byte[] withoutZone(byte[] startup) {
            byte[] shorter = new String(startup, ISO_8859_1)
                    .replaceFirst("(?<=\0DateStyle\0ISO\0)TimeZone\0[^\0]*\0", "")
                    .getBytes(ISO_8859_1);
            if (shorter.length == startup.length) {
                throw new IllegalStateException("the driver's first message has changed");
            }
            return ByteBuffer.wrap(shorter).putInt(0, shorter.length).array();
        }

        @Override
        public boolean isConnected() {
            return true;
        }

        @Override
        public InputStream getInputStream() throws IOException {
            return socket.getInputStream();
        }

        @Override
        public OutputStream getOutputStream() {
            return out;
        }

        @Override
        public synchronized void setSoTimeout(int millis) throws SocketException {
            socket.setSoTimeout(millis);
        }

        @Override
        public synchronized void close() throws IOException {
            try (socket) {
                super.close();
            }
        }
    }
}
