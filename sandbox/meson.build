subdir('guest')
subdir('proxy')
subdir('launch')
