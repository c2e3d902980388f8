package dev.lockstep.cli.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.function.Consumer;

/** Passes on each line of the UTF-8 that is written to it, but for blank ones. */
final class LineStream extends OutputStream {
    private final Consumer<String> lines;
    private final ByteArrayOutputStream pending = new ByteArrayOutputStream();

    LineStream(Consumer<String> lines) {
        this.lines = lines;
    }

    @Override
    public synchronized void write(int octet) {
        if (octet != '\n') {
            pending.write(octet);
            return;
        }

        String line = pending.toString(UTF_8).stripTrailing();
        pending.reset();
        if (!line.isEmpty()) {
            lines.accept(line);
        }
    }
}
