package dev.lockstep.core.internal.input;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.TextFiles;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Reads the files of properties that options name. */
public final class PropertyFiles {
    private PropertyFiles() {}

    /** Without a file there are no properties. */
    public static Properties read(@Nullable Path file, String subject) {
        Properties properties = new Properties();
        if (file != null) {
            try {
                properties.load(new StringReader(TextFiles.decode(Files.readAllBytes(file))));
            } catch (IOException | IllegalArgumentException e) {
                String reason = e instanceof IOException unread ? Disk.reason(unread) : "it is no properties file";
                throw ErrorCode.FILE_UNREADABLE
                        .error("cannot read the " + subject + " properties: " + reason)
                        .with(Fact.FILE, file);
            }
        }
        return properties;
    }
}
