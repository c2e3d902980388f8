package dev.lockstep.cli.internal.common;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/** Reads the small files of settings that options name. A {@code subject} says in an error what the file was for. */
public final class SettingsFiles {
    private SettingsFiles() {}

    /** The file is UTF-8, or has a byte order mark, as Windows's editors and shells write one. */
    public static String text(Path file, String subject) {
        try (FileInputStream in = new FileInputStream(file.toFile());
                Reader reader = new YamlUnicodeReader(in)) {
            StringWriter text = new StringWriter();
            reader.transferTo(text);
            return text.toString();
        } catch (CharacterCodingException e) {
            throw unreadable(file, subject, "save it as UTF-8");
        } catch (IOException e) {
            throw unreadable(file, subject, String.valueOf(e.getMessage()));
        }
    }

    /** Without a file there are no properties. */
    public static Properties properties(@Nullable Path file, String subject) {
        Properties properties = new Properties();
        if (file != null) {
            try {
                properties.load(new StringReader(text(file, subject)));
            } catch (IOException | IllegalArgumentException e) {
                throw unreadable(file, subject, "it is no properties file");
            }
        }
        return properties;
    }

    public static LockstepException unreadable(Path file, String subject, String reason) {
        return ErrorCode.FILE_UNREADABLE
                .error("cannot read the " + subject + ": " + reason)
                .with(Fact.FILE, file);
    }
}
