package dev.lockstep.flink.internal.exchange;

import dev.lockstep.flink.internal.state.Shards;
import dev.lockstep.format.internal.row.ByteSink;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Packs one subtask's rows into parcels, one for each port and receiver. */
public final class ParcelWriter {
    private static final int PARCEL_BYTES = 32 << 10;

    private final Shards shards;
    private final Consumer<byte[]> output;
    private final Map<Integer, Packet> packets = new LinkedHashMap<>();
    private long run;

    public ParcelWriter(Shards shards, Consumer<byte[]> output) {
        this.shards = shards;
        this.output = output;
    }

    public void begin(EndOfRun report) {
        run = report.run();
    }

    public void toShard(int shard, int port, byte[] row, long version, long weight) {
        packet(shards.ownerOf(shard), port).add(row, version, weight);
    }

    public void toAll(int port, byte[] row, long version) {
        for (int receiver = 0; receiver < shards.subtasks(); receiver++) {
            packet(receiver, port).add(row, version, 1);
        }
    }

    /** Sends a row to the publisher, by way of this subtask's counterpart in each remaining layer. */
    public void toPublisher(int port, byte[] row, long version, long weight) {
        packet(shards.subtask(), port).add(row, version, weight);
    }

    private Packet packet(int receiver, int port) {
        return packets.computeIfAbsent(
                port * Shards.COUNT + receiver, unused -> new Packet(shards.addressOf(receiver), port));
    }

    /** Sends the rest of the run, and then its report. */
    public void end(EndOfRun report, int senders, int receivers) {
        packets.values().forEach(Packet::send);
        packets.clear();
        Parcel.Reported reported = new Parcel.Reported(report, senders, receivers);
        for (int receiver = 0; receiver < receivers; receiver++) {
            output.accept(reported.encode(shards.addressOf(receiver)));
        }
    }

    /** A parcel in the making. Equal rows that follow each other become one, as all rows of a {@code count(*)} do. */
    private final class Packet {
        private final int address;
        private final int port;
        private final ByteSink bytes = new ByteSink();
        private byte[] lastRow = {};
        private long lastVersion;
        private long lastWeight;

        Packet(int address, int port) {
            this.address = address;
            this.port = port;
        }

        void add(byte[] row, long version, long weight) {
            if (version == lastVersion && Arrays.equals(row, lastRow)) {
                lastWeight = Math.addExact(lastWeight, weight);
                return;
            }
            // A parcel's rows must be in version order, and the version goes back when the port's next feed starts.
            if (version < lastVersion || bytes.size() >= PARCEL_BYTES) {
                send();
            }
            writeLast();
            lastRow = row;
            lastVersion = version;
            lastWeight = weight;
        }

        private void writeLast() {
            if (lastWeight != 0) {
                if (bytes.size() == 0) {
                    Parcel.Rows.begin(bytes, address, run, port);
                }
                bytes.putUnsigned(lastVersion).putSigned(lastWeight).putBytes(lastRow);
                lastWeight = 0;
            }
        }

        void send() {
            writeLast();
            if (bytes.size() > 0) {
                output.accept(bytes.take());
            }
        }
    }
}
