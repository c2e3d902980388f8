package dev.lockstep.core.internal.control;

import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.Threads;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.BackgroundTask;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.row.ErrorCodec;
import dev.lockstep.spi.Notices;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Takes commands for a running engine on a Unix socket, in a folder that only the engine's user can enter. */
public final class ControlServer implements AutoCloseable {
    private static final int QUEUED_NOTICES = 256;
    private static final long POLL_MILLIS = 10;

    private record Notice(String kind, String sentence) {}

    /** Drops notices when the queue is full, since the engine must not wait for a caller. */
    private record NoticeQueue(BlockingQueue<Notice> queue) implements Notices {
        @Override
        public void accept(String sentence) {
            queue.offer(new Notice(ControlConnection.NOTICE, sentence));
        }

        @Override
        public void warn(String sentence) {
            queue.offer(new Notice(ControlConnection.WARNING, sentence));
        }
    }

    private final LiveEngine engine;
    private final RunningEngine running;
    private final ServerSocketChannel listener;
    private final Thread acceptor = new Thread(this::acceptUntilClosed, "lockstep-control");
    private final Map<Thread, ControlConnection> connections = new ConcurrentHashMap<>();

    private ControlServer(RunningEngine running, ServerSocketChannel listener) {
        this.engine = running.live();
        this.running = running;
        this.listener = listener;
    }

    /** Gives nothing, after a warning, where the file system cannot hold a socket. The engine then runs without one. */
    public static Optional<ControlServer> start(RunningEngine running, Notices notices) {
        Path folder = running.live().folder();
        Path control = new StoreFolder(folder).control();
        Disk.delete(control);
        try {
            Files.createDirectory(
                    control, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            ControlServer server = new ControlServer(running, listen(folder));
            server.acceptor.start();
            return Optional.of(server);
        } catch (IOException | UnsupportedOperationException e) {
            notices.warn("Commands will work only while the engine is stopped, since it cannot make its socket: "
                    + e.getMessage());
            return Optional.empty();
        }
    }

    private static ServerSocketChannel listen(Path folder) throws IOException {
        ServerSocketChannel channel = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            ControlConnection.withAddress(folder, channel::bind);
            Files.setPosixFilePermissions(
                    ControlConnection.socketIn(folder), PosixFilePermissions.fromString("rw-------"));
            return channel;
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    private void acceptUntilClosed() {
        while (listener.isOpen()) {
            try {
                ControlConnection connection = new ControlConnection(listener.accept());
                Thread thread = new Thread(() -> serve(connection), "lockstep-command");
                connections.put(thread, connection);
                thread.start();
            } catch (IOException e) {
                // The socket has been closed, or the process is out of file descriptors for the moment.
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
            }
        }
    }

    private void serve(ControlConnection connection) {
        try (connection;
                EngineControl control = EngineControl.forSocket(running)) {
            while (listener.isOpen()) {
                try {
                    answer(connection, control, requestOf(connection.receive()));
                } catch (LockstepException e) {
                    connection.send(ControlConnection.ERROR, body -> ErrorCodec.write(e, body));
                } catch (RuntimeException e) {
                    connection.send(
                            ControlConnection.ERROR, body -> ErrorCodec.write(LockstepException.ofBug(e), body));
                }
            }
        } catch (IOException e) {
            // The caller has gone. What it asked for goes on without it.
        } finally {
            connections.remove(Thread.currentThread());
        }
    }

    private static ControlRequest requestOf(ControlConnection.Message message) {
        ControlRequest.Verb verb = Stream.of(ControlRequest.Verb.values())
                .filter(known -> known.name().equals(message.kind()))
                .findAny()
                .orElseThrow(() -> ErrorCode.BAD_ARGUMENT.error(
                        "the running engine is of a release that lacks this command; restart it"));
        return new ControlRequest(verb, message.body().getList(message.body()::getString));
    }

    /** The request has a thread of its own, so that a caller who is slow to take notices holds nothing up. */
    private void answer(ControlConnection connection, EngineControl control, ControlRequest request)
            throws IOException {
        if (request.isBrief()) {
            String answer = control.send(request);
            connection.send(ControlConnection.ANSWER, body -> body.putString(answer));
            return;
        }
        BlockingQueue<Notice> notices = new ArrayBlockingQueue<>(QUEUED_NOTICES);
        Runnable stopListening = engine.listen(new NoticeQueue(notices));
        BackgroundTask<String> job =
                BackgroundTask.start(task -> new Thread(task, "lockstep-request").start(), () -> control.send(request));
        try {
            while (!job.isDone() || !notices.isEmpty()) {
                Notice notice = notices.poll();
                if (notice == null) {
                    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
                } else {
                    connection.send(notice.kind(), body -> body.putString(notice.sentence()));
                }
            }
        } finally {
            stopListening.run();
            job.awaitEnd();
        }
        String answer = job.await();
        connection.send(ControlConnection.ANSWER, body -> body.putString(answer));
    }

    /** Also stops the engine's own work, since requests may be waiting for it. */
    @Override
    public void close() {
        Path control = new StoreFolder(engine.folder()).control();
        Disk.attempt(control, () -> {
            listener.close();
            return true;
        });
        Threads.join(acceptor);
        engine.stop();
        connections.forEach((thread, connection) -> {
            connection.close();
            Threads.join(thread);
        });
        Disk.delete(control);
    }
}
