package dev.lockstep.operators.internal.window;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ByteKey;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.ErrorCodec;

/** What a window's calls gave for a row: their cells, or the error that one of them raised. */
public record WindowResult(boolean isError, ByteKey bytes) {
    /** Takes a row's outcome when it comes to hold, or with a negative weight when it ceases to. */
    @FunctionalInterface
    public interface Target {
        void emit(byte[] row, WindowResult outcome, long weight);
    }

    static WindowResult of(byte[] cells) {
        return new WindowResult(false, new ByteKey(cells));
    }

    static WindowResult of(LockstepException error) {
        return new WindowResult(
                true, new ByteKey(ErrorCodec.write(error, new ByteSink()).take()));
    }

    static WindowResult read(ByteSource in) {
        return new WindowResult(in.getByte() == 1, new ByteKey(in.getBytes()));
    }

    void write(ByteSink out) {
        out.putByte(isError ? 1 : 0).putBytes(bytes.bytes());
    }

    public byte[] cells() {
        return bytes.bytes();
    }

    public LockstepException error() {
        return ErrorCodec.read(new ByteSource(bytes.bytes()));
    }
}
