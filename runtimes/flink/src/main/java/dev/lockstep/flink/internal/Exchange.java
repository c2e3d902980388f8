package dev.lockstep.flink.internal;

import dev.lockstep.format.internal.row.ByteSink;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Packs one subtask's rows into parcels, one for each port and receiver. */
final class Exchange {
    private static final int PARCEL_BYTES = 32 << 10;

    private final Shards shards;
    private final Consumer<byte[]> output;
    private final Map<Integer, Packet> packets = new LinkedHashMap<>();
    private long run;

    Exchange(Shards shards, Consumer<byte[]> output) {
        this.shards = shards;
        this.output = output;
    }

    void begin(Report report) {
        run = report.run();
    }

    void toShard(int shard, int port, byte[] row, long version, long weight) {
        packet(shards.ownerOf(shard), port).add(row, version, weight);
    }

    void toAll(int port, byte[] row, long version) {
        for (int receiver = 0; receiver < shards.subtasks(); receiver++) {
            packet(receiver, port).add(row, version, 1);
        }
    }

    /** The rows keep to this subtask's lane through the layers that are left. */
    void toPublisher(int port, byte[] row, long version, long weight) {
        packet(shards.subtask(), port).add(row, version, weight);
    }

    private Packet packet(int receiver, int port) {
        return packets.computeIfAbsent(
                port * Shards.COUNT + receiver, unused -> new Packet(shards.addressOf(receiver), port));
    }

    /** Sends the rest of the run, and then its report. */
    void end(Report report, int senders, int receivers) {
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
            // The version falls where another of the port's feeds takes its turn.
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
