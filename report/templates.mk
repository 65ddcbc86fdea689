# The assembler embeds the report's templates, so the compiler does not list them.
$(BUILD)/audit/report/template.o: $(wildcard audit/report/templates/*)
