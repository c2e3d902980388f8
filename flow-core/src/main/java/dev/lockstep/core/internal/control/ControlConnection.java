package dev.lockstep.core.internal.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;

/** One connection to a store's socket. A message is its length, the protocol's name, a kind, and what that kind holds. */
final class ControlConnection implements AutoCloseable {
    private static final String PROTOCOL = "lockstep-control-2";
    private static final String SOCKET = "socket";
    private static final int MAX_MESSAGE_BYTES = 64 << 20;
    /** A little under the shortest limit on a socket's path among the systems that Java runs on. */
    private static final int MAX_ADDRESS_BYTES = 100;

    static final String NOTICE = "NOTICE";
    static final String WARNING = "WARNING";
    static final String ANSWER = "ANSWER";
    static final String ERROR = "ERROR";

    /** The kind of a request is its verb. */
    record Message(String kind, ByteSource body) {}

    @FunctionalInterface
    interface Use<T> {
        T at(UnixDomainSocketAddress address) throws IOException;
    }

    private final SocketChannel channel;
    private final DataInputStream in;
    private final DataOutputStream out;

    ControlConnection(SocketChannel channel) {
        this.channel = channel;
        this.in = new DataInputStream(Channels.newInputStream(channel));
        this.out = new DataOutputStream(Channels.newOutputStream(channel));
    }

    static Path socketIn(Path folder) {
        return new StoreFolder(folder).control().resolve(SOCKET);
    }

    /** Uses the socket's address. A path that is too long for one is reached through a temporary symbolic link. */
    static <T> T withAddress(Path folder, Use<T> use) throws IOException {
        Path socket = socketIn(folder);
        if (socket.toString().getBytes(UTF_8).length <= MAX_ADDRESS_BYTES) {
            return use.at(UnixDomainSocketAddress.of(socket));
        }
        Path shortcut = Files.createTempDirectory("lockstep");
        try {
            Path link = Files.createSymbolicLink(
                    shortcut.resolve("to"), new StoreFolder(folder).control().toAbsolutePath());
            return use.at(UnixDomainSocketAddress.of(link.resolve(SOCKET)));
        } finally {
            Disk.delete(shortcut);
        }
    }

    void send(String kind, Consumer<ByteSink> body) throws IOException {
        ByteSink message = new ByteSink().putInt(0).putString(PROTOCOL).putString(kind);
        body.accept(message);
        message.setInt(0, message.size() - Integer.BYTES);
        out.write(message.array(), 0, message.size());
    }

    Message receive() throws IOException {
        int length = in.readInt();
        byte[] greeting = new ByteSink().putString(PROTOCOL).take();
        if (length < greeting.length
                || length > MAX_MESSAGE_BYTES
                || !Arrays.equals(greeting, in.readNBytes(greeting.length))) {
            throw ErrorCode.BAD_ARGUMENT
                    .error("the command and the running engine are of different releases")
                    .withNextAction(
                            "Restart the engine with this release, or use the command of the engine's release.");
        }
        byte[] rest = new byte[length - greeting.length];
        in.readFully(rest);
        ByteSource body = new ByteSource(rest);
        return new Message(body.getString(), body);
    }

    /** Any thread may call it, which ends a receive that is waiting. */
    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            // Nothing more will be sent or read.
        }
    }
}
