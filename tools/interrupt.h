/* A signal that ends the program first removes its temporary files. */
#ifndef TOOLS_INTERRUPT_H
#define TOOLS_INTERRUPT_H

/* Signals that were ignored, as under nohup, stay so. */
void interrupts_catch(void);

/* Does not return if such a signal has come: a failure that it caused is not worth a message. */
void interrupts_yield(void);

#endif
