package dev.lockstep.cli.internal.common;

import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads sizes such as {@code 512m} or {@code 2GB}, in powers of 1024. */
public final class ByteSize implements ITypeConverter<Long> {
    private static final Pattern SIZE = Pattern.compile("(\\d{1,6}) ?([kmgt])(?:i?b)?");

    public static OptionalLong parse(String text) {
        Matcher size = SIZE.matcher(text.toLowerCase(Locale.ROOT));
        return size.matches()
                ? OptionalLong.of(Long.parseLong(size.group(1)) << (10 * ("kmgt".indexOf(size.group(2)) + 1)))
                : OptionalLong.empty();
    }

    @Override
    public Long convert(String text) {
        return parse(text)
                .orElseThrow(() -> new TypeConversionException("'" + text + "' is not a size such as 512m or 2g"));
    }
}
