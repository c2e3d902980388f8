package dev.lockstep.format.internal.file;

import com.fasterxml.jackson.core.ErrorReportConfiguration;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.io.ContentReference;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.core.json.ByteSourceJsonBootstrapper;
import com.fasterxml.jackson.core.util.BufferRecycler;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;

/** Turns the files that users write into text. They may be in UTF-8, UTF-16 or UTF-32, with or without a byte order mark. */
public final class TextFiles {
    private TextFiles() {}

    /**
     * The text of a whole file, without its byte order mark.
     *
     * @throws IOException if the file is in another encoding, such as Latin-1. Its message is a reason to show the user.
     */
    public static String decode(byte[] file) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(file);
        try {
            return charsetOf(bytes).newDecoder().decode(bytes).toString().replaceFirst("^\uFEFF", "");
        } catch (CharacterCodingException e) {
            throw new IOException("it is not UTF-8, UTF-16 or UTF-32 text; save it as UTF-8", e);
        }
    }

    /** The encoding of a text that starts with these bytes, as Jackson tells it from the mark or from an ASCII character. */
    public static Charset charsetOf(ByteBuffer start) throws IOException {
        // Jackson sees a mark only among four bytes, and a file that has just been created may hold nothing else.
        byte[] head = {' ', ' ', ' ', ' '};
        start.get(start.position(), head, 0, Math.min(head.length, start.remaining()));
        try (IOContext context = new IOContext(
                StreamReadConstraints.defaults(),
                StreamWriteConstraints.defaults(),
                ErrorReportConfiguration.defaults(),
                new BufferRecycler(),
                ContentReference.unknown(),
                false)) {
            return Charset.forName(new ByteSourceJsonBootstrapper(context, head, 0, head.length)
                    .detectEncoding()
                    .getJavaName());
        }
    }
}
