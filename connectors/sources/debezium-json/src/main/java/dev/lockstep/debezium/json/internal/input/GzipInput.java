package dev.lockstep.debezium.json.internal.input;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A gzip file. It is whole, so it is not followed, and a seek unpacks all before the offset. */
public final class GzipInput implements ByteInput {
    private final Path file;
    private InputStream unpacked = InputStream.nullInputStream();

    public GzipInput(Path file) {
        this.file = file;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        return unpacked.read(into, offset, length);
    }

    @Override
    public void await(long millis) {
        throw new IllegalStateException("a gzip file never has to be waited for");
    }

    @Override
    public boolean isFile() {
        return true;
    }

    @Override
    public void seek(long offset) throws IOException {
        close();
        unpacked = StrictGzipStream.unpacking(Files.newInputStream(file));
        try {
            unpacked.skipNBytes(offset);
        } catch (EOFException shorter) {
            close();
        }
    }

    @Override
    public void close() throws IOException {
        unpacked.close();
        unpacked = InputStream.nullInputStream();
    }
}
