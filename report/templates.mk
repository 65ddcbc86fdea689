# The assembler embeds the report's templates, so the compiler does not list them.
$(BUILD)/report/template.o: $(wildcard report/templates/*)
