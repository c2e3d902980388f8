package dev.lockstep.flink.internal.exchange;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.FlinkRuntimeException;

/** What travels between subtasks, as plain bytes that start with the key by which Flink routes them. */
public sealed interface Parcel {
    int REPORT = 0;
    int ROWS = 1;

    /**
     * @param senders how many subtasks report this run
     * @param receivers the parallelism that the sender took its receivers to have
     */
    record Reported(EndOfRun report, int senders, int receivers) implements Parcel {
        byte[] encode(int address) {
            return report.write(new ByteSink().putUnsigned(address).putByte(REPORT))
                    .putUnsigned(senders)
                    .putUnsigned(receivers)
                    .take();
        }
    }

    /** Heads some rows of one port in version order, each as its version, its weight and its bytes. */
    record Rows(long run, int port, long firstVersion, int start) implements Parcel {
        static void begin(ByteSink out, int address, long run, int port) {
            out.putUnsigned(address).putByte(ROWS).putUnsigned(run).putUnsigned(port);
        }
    }

    /** Its failures are marked as Flink's, so that they restart the job and no view is blamed for them. */
    static void send(byte[] parcel, Output<StreamRecord<byte[]>> output) {
        try {
            output.collect(new StreamRecord<>(parcel));
        } catch (RuntimeException e) {
            throw new FlinkRuntimeException("a parcel cannot be sent", e);
        }
    }

    static Integer addressOf(byte[] parcel) {
        return new ByteSource(parcel).getCount();
    }

    static Parcel read(byte[] parcel) {
        ByteSource in = new ByteSource(parcel);
        in.getUnsigned();
        if (in.getByte() == REPORT) {
            return new Reported(EndOfRun.read(in), in.getCount(), in.getCount());
        }
        long run = in.getUnsigned();
        int port = in.getCount();
        int start = in.position();
        return new Rows(run, port, in.getUnsigned(), start);
    }
}
