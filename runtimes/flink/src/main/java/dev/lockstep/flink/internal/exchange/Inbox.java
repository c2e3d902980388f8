package dev.lockstep.flink.internal.exchange;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.file.Disk;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** The parcels that wait until all senders have reported their run. Past a budget they wait in a file. */
public final class Inbox implements AutoCloseable {
    private final Path scratch;
    private final long budgetBytes;
    private final Map<Long, Run> runs = new HashMap<>();
    private long heldBytes;

    Inbox(Path scratch, long budgetBytes) {
        this.scratch = scratch;
        this.budgetBytes = budgetBytes;
    }

    void add(Parcel.Rows head, byte[] parcel) {
        run(head.run()).add(head, parcel);
    }

    void add(Parcel.Reported reported) {
        Run run = run(reported.report().run());
        if (++run.reports == reported.senders()) {
            run.report = reported.report();
        }
    }

    private Run run(long number) {
        return runs.computeIfAbsent(number, unused -> new Run());
    }

    /** A run, for the caller to close, or null while a sender has not reported it. */
    @Nullable
    Run take(long number) {
        Run run = runs.get(number);
        return run == null || run.report == null ? null : runs.remove(number);
    }

    boolean isEmpty() {
        return runs.isEmpty();
    }

    @Override
    public void close() {
        runs.values().forEach(Run::close);
    }

    /** All that came for one run. */
    public final class Run implements AutoCloseable {
        private final Map<Integer, PortRows> ports = new HashMap<>();
        private @Nullable EndOfRun report;
        private @Nullable FileChannel file;
        private int reports;
        private long bytes;

        private void add(Parcel.Rows head, byte[] parcel) {
            ports.computeIfAbsent(head.port(), unused -> new PortRows()).add(head, keep(parcel));
        }

        private Supplier<byte[]> keep(byte[] parcel) {
            if (heldBytes + parcel.length > budgetBytes) {
                return Disk.attempt(scratch, () -> spill(parcel));
            }
            heldBytes += parcel.length;
            bytes += parcel.length;
            return () -> parcel;
        }

        private Supplier<byte[]> spill(byte[] parcel) throws IOException {
            if (file == null) {
                file = FileChannel.open(Files.createTempFile(scratch, "run", ".scratch"), READ, WRITE, DELETE_ON_CLOSE);
            }
            FileChannel channel = file;
            long position = channel.size();
            int length = parcel.length;
            Channels.newOutputStream(channel.position(position)).write(parcel);
            return () -> Disk.attempt(
                    scratch,
                    () -> Channels.newInputStream(channel.position(position)).readNBytes(length));
        }

        public EndOfRun report() {
            return requireNonNull(report);
        }

        public boolean has(int port) {
            return ports.containsKey(port);
        }

        /** The run's rows for one port, which can be read once. */
        public PortRows rows(int port) {
            return ports.computeIfAbsent(port, unused -> new PortRows());
        }

        @Override
        public void close() {
            heldBytes -= bytes;
            IOUtils.closeQuietly(file);
        }
    }
}
