package dev.lockstep.core.internal.input;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.TextFiles;
import dev.lockstep.sql.internal.Flow;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads flow files. */
public final class Flows {
    private static final int MAX_BYTES = 32 << 20;

    private Flows() {}

    public static Flow read(Path file) {
        return parse(text(file), file);
    }

    public static Flow parse(String text, Path file) {
        Flow flow = Flow.parse(text, file.toString());
        if (flow.views().isEmpty()) {
            throw ErrorCode.SQL_INVALID
                    .error("the flow has no CREATE MATERIALIZED VIEW")
                    .with(Fact.FILE, file);
        }
        return flow;
    }

    public static String text(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw ErrorCode.FILE_UNREADABLE
                        .error("the flow is larger than " + (MAX_BYTES >> 20) + " MB")
                        .with(Fact.FILE, file);
            }
            return TextFiles.decode(bytes);
        } catch (IOException e) {
            throw ErrorCode.FILE_UNREADABLE
                    .error("cannot read the flow: " + Disk.reason(e), e)
                    .with(Fact.FILE, file);
        }
    }
}
