package dev.lockstep.mysql.source.internal.log;

import dev.lockstep.mysql.source.internal.server.MySqlFailures;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;

/**
 * Keeps Debezium's client from asking for a public key on a connection without TLS. It would encrypt the password with any key
 * that it got, and unlike the JDBC drivers it has no setting against that.
 */
final class NoKeyRequestSocket extends Socket {
    /** A header of four bytes, and the request. */
    private static final int REQUEST_BYTES = 5;

    private static final byte PUBLIC_KEY_REQUEST = 2;

    @Override
    public OutputStream getOutputStream() throws IOException {
        return new FilterOutputStream(super.getOutputStream()) {
            @Override
            public void write(byte[] packet, int start, int length) throws IOException {
                if (length == REQUEST_BYTES && packet[start + length - 1] == PUBLIC_KEY_REQUEST) {
                    throw new IOException(MySqlFailures.NO_PUBLIC_KEY);
                }
                out.write(packet, start, length);
            }
        };
    }
}
